#include <iostream>
#include <memory>

#include "arguments.hpp"
#include "augmill/recipe.hpp"
#include "commands.hpp"
#include "log.hpp"

namespace augmill::app {
namespace {

constexpr const char* check_examples =
    R"(It exits with 2 if the recipe is wrong, and warns about steps that have no visible effect.

Examples:
  augmill check recipe.json
  augmill check classification --set /pipeline/0/width=320 > mine.json    Start a recipe from a preset.)";

Exit check_command(const RecipeArguments& arguments) {
  const Recipe recipe = arguments.load();
  std::cout << to_json(recipe) << std::flush;
  const std::string origin = arguments.source == "-" ? "stdin: " : arguments.source + ": ";
  for (const std::string& warning : recipe_warnings(recipe)) log_warning(origin + warning);
  return Exit::done;
}

}  // namespace

void add_check(CLI::App& program, Action& chosen) {
  const auto arguments = std::make_shared<RecipeArguments>();
  CLI::App& command = *program.add_subcommand("check", "Validate a recipe, and print it with its defaults filled in.");
  add_recipe_arguments(command, *arguments);
  command.footer(check_examples);
  command.callback([&chosen, arguments] { chosen = [arguments] { return check_command(*arguments); }; });
}

}  // namespace augmill::app
