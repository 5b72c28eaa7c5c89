#include <iostream>
#include <memory>
#include <optional>

#include "augmill/reference.hpp"
#include "commands.hpp"

namespace augmill::app {
namespace {

constexpr const char* ops_examples = R"(Examples:
  augmill ops           List every operator.
  augmill ops affine    Show its parameters, their defaults, and an example.)";

struct OpsArguments {
  std::optional<std::string> name;
  bool markdown = false;
};

Exit ops_command(const OpsArguments& arguments) {
  if (arguments.name)
    std::cout << describe_operator(*arguments.name);
  else
    std::cout << (arguments.markdown ? operator_reference() : list_operators());
  return Exit::done;
}

}  // namespace

void add_ops(CLI::App& program, Action& chosen) {
  const auto arguments = std::make_shared<OpsArguments>();
  CLI::App& command = *program.add_subcommand("ops", "List the operators, or show the parameters of one.");
  CLI::Option* name = command.add_option("NAME", arguments->name, "The name of an operator.")->type_name("");
  command.add_flag("--markdown", arguments->markdown, "Print the whole operator reference as Markdown.")
      ->excludes(name);
  command.footer(ops_examples);
  command.callback([&chosen, arguments] { chosen = [arguments] { return ops_command(*arguments); }; });
}

}  // namespace augmill::app
