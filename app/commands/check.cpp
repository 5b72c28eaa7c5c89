#include <iostream>
#include <memory>

#include "augmill/recipe.hpp"
#include "commands.hpp"

namespace augmill::app {

void add_check(CLI::App& program, Action& chosen) {
  CLI::App* command = program.add_subcommand("check", "Validate a recipe, and print it with its defaults filled in");
  const auto file = std::make_shared<std::string>();
  command->add_option("RECIPE", *file, "A JSON file")->required();
  command->callback([&chosen, file] {
    chosen = [file] {
      std::cout << to_json(load_recipe(*file));
      return Exit::done;
    };
  });
}

}  // namespace augmill::app
