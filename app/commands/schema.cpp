#include <iostream>

#include "augmill/reference.hpp"
#include "commands.hpp"

namespace augmill::app {
namespace {

constexpr const char* schema_examples = R"(Examples:
  augmill schema > recipe.schema.json

With "$schema": "recipe.schema.json" in a recipe, an editor completes and checks it.)";

Exit schema_command() {
  std::cout << recipe_schema();
  return Exit::done;
}

}  // namespace

void add_schema(CLI::App& program, Action& chosen) {
  CLI::App& command = *program.add_subcommand("schema", "Print the JSON Schema of recipes.");
  command.footer(schema_examples);
  command.callback([&chosen] { chosen = schema_command; });
}

}  // namespace augmill::app
