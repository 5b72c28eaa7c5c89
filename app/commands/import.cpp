#include "augmill/import.hpp"

#include <iostream>
#include <memory>

#include "arguments.hpp"
#include "commands.hpp"
#include "files.hpp"
#include "log.hpp"

namespace augmill::app {
namespace {

constexpr const char* import_examples = R"(The recipe goes to stdout, and what was approximated to stderr.
It exits with 2, and names them all, if there are transforms or arguments that augmill lacks.

Examples:
  augmill import pipeline.json > recipe.json    after A.save(pipeline, "pipeline.json") in Python
  augmill import runs/detect/train/args.yaml    what an Ultralytics run trained with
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
      *program.add_subcommand("import", "Turn a pipeline of Albumentations or Ultralytics into a recipe");
  add_path(command, "FILE", *file, "JSON or YAML from Albumentations, AlbumentationsX or Ultralytics, or - for stdin")
      ->required();
  command.add_flag("--skip-unknown", options->skip_unknown, "Leave out what augmill lacks, with a warning");
  command.footer(import_examples);
  command.callback([&chosen, file, options] { chosen = [file, options] { return import_command(*file, *options); }; });
}

}  // namespace augmill::app
