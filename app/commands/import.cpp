#include "augmill/import.hpp"

#include <iostream>
#include <memory>

#include "arguments.hpp"
#include "commands.hpp"
#include "files.hpp"
#include "log.hpp"

namespace augmill::app {
namespace {

constexpr const char* import_examples =
    R"(The recipe is printed to stdout, and any approximations are reported on stderr.
If augmill does not have some transforms or arguments, it lists them all and exits with 2.

Examples:
  augmill import pipeline.json > recipe.json    Import the file that A.save(pipeline, "pipeline.json") wrote.
  augmill import runs/detect/train/args.yaml    Import the augmentation of an Ultralytics run.
  augmill import pipeline.yaml | augmill preview - photos -o sheet.png)";

Exit import_command(const std::filesystem::path& file, const ImportOptions& options) {
  const auto imported =
      file == "-" ? import_pipeline(read_stdin(), "stdin", options) : import_pipeline_file(file, options);
  std::cout << imported.recipe << std::flush;
  for (const std::string& notice : imported.notices) log_warning(notice);
  return Exit::done;
}

}  // namespace

void add_import(CLI::App& program, Action& chosen) {
  const auto file = std::make_shared<std::filesystem::path>();
  const auto options = std::make_shared<ImportOptions>();
  CLI::App& command =
      *program.add_subcommand("import", "Convert an Albumentations or Ultralytics pipeline to a recipe.");
  add_path(command, "FILE", *file, "JSON or YAML from Albumentations, AlbumentationsX or Ultralytics, or - for stdin.")
      ->required();
  command.add_flag("--skip-unknown", options->skip_unknown,
                   "Skip the transforms that augmill does not have, with a warning.");
  command.footer(import_examples);
  command.callback([&chosen, file, options] { chosen = [file, options] { return import_command(*file, *options); }; });
}

}  // namespace augmill::app
