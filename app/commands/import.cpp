#include "augmill/import.hpp"

#include <iostream>
#include <memory>

#include "arguments.hpp"
#include "commands.hpp"
#include "files.hpp"
#include "log.hpp"

namespace augmill::app {
namespace {

constexpr const char* import_examples = R"(The recipe goes to stdout, and what was approximated or dropped to stderr.
It exits with 2, and names them all, if there are transforms that augmill lacks.

Examples:
  augmill import pipeline.json > recipe.json    after A.save(pipeline, "pipeline.json") in Python
  augmill import pipeline.yaml | augmill preview - photos -o sheet.png)";

Exit import_command(const std::filesystem::path& file) {
  const auto imported = file == "-" ? import_pipeline(read_stdin(), "stdin") : import_pipeline_file(file);
  std::cout << imported.recipe << std::flush;
  for (const std::string& notice : imported.notices) log_warning(notice);
  return Exit::done;
}

}  // namespace

void add_import(CLI::App& program, Action& chosen) {
  const auto file = std::make_shared<std::filesystem::path>();
  CLI::App& command = *program.add_subcommand("import", "Turn a saved Albumentations pipeline into a recipe");
  add_path(command, "FILE", *file, "JSON or YAML from Albumentations 1.x or 2.x, or - for stdin")->required();
  command.footer(import_examples);
  command.callback([&chosen, file] { chosen = [file] { return import_command(*file); }; });
}

}  // namespace augmill::app
