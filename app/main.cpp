#include <CLI/CLI.hpp>
#include <iostream>

#include "augmill/error.hpp"
#include "commands.hpp"

int main(int argc, char** argv) {
  using namespace augmill::app;
  try {
    CLI::App program{"Augments image datasets in batch.", "augmill"};
    program.set_version_flag("--version", "augmill " AUGMILL_VERSION);
    program.require_subcommand(1);
    Action chosen;
    for (const auto add :
         {add_run, add_preview, add_check, add_ops, add_schema, add_import, add_replay, add_merge, add_devices})
      add(program, chosen);
    try {
      program.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return static_cast<int>(program.exit(error) == 0 ? Exit::done : Exit::usage);
    }
    return static_cast<int>(chosen());
  } catch (const std::exception& error) {
    std::cerr << "augmill: " << error.what() << '\n';
    if (dynamic_cast<const augmill::UsageError*>(&error) != nullptr) return static_cast<int>(Exit::usage);
    return static_cast<int>(dynamic_cast<const augmill::InputError*>(&error) != nullptr ? Exit::inputs_failed
                                                                                        : Exit::environment);
  }
}
