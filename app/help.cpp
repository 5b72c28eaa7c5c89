#include "help.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace augmill::app {
namespace {

// Rows under headings, which keep the order that they were first named in.
class HelpTables {
 public:
  void add(const std::string& heading, const std::string& term, const std::string& meaning) {
    auto table = std::ranges::find(tables_, heading, &Table::first);
    if (table == tables_.end()) table = tables_.emplace(table, heading, "");
    table->second += fmt::format("  {:<26}  {}\n", term, meaning);
  }

  [[nodiscard]] std::string text() const {
    std::string all;
    for (const auto& [heading, rows] : tables_) all += fmt::format("\n{}:\n{}", heading, rows);
    return all;
  }

 private:
  using Table = std::pair<std::string, std::string>;
  std::vector<Table> tables_;
};

// As in "-j,--jobs N".
std::string spelling_of(const CLI::Option& option) {
  std::string text;
  for (const std::string& name : option.get_snames()) text += "-" + name + ",";
  text += "--" + option.get_lnames().front();
  return option.get_items_expected_max() == 0 ? text : text + " " + option.get_type_name();
}

}  // namespace

std::string help_text(const CLI::App& command) {
  HelpTables tables;
  std::string usage = (command.get_parent() != nullptr ? "augmill " : "") + command.get_name() + " [OPTIONS]";
  for (const CLI::Option* option : command.get_options()) {
    if (option->nonpositional()) continue;
    if (option->get_group().empty()) continue;  // It is hidden.
    const std::string name = option->get_name() == "INPUT" ? "INPUT..." : option->get_name();
    usage += option->get_required() ? " " + name : " [" + name + "]";
    tables.add("Arguments", name, option->get_description());
  }
  for (const CLI::App* subcommand : command.get_subcommands({}))
    tables.add("Commands", subcommand->get_name(), subcommand->get_description());
  if (command.get_parent() == nullptr) usage += " COMMAND";
  for (const CLI::Option* option : command.get_options()) {
    if (!option->nonpositional()) continue;
    if (option->get_required()) usage += " " + option->get_name() + " " + option->get_type_name();
    const std::string& group = option->get_group();  // The default one is in capitals since CLI11 2.5.
    tables.add(group == "OPTIONS" ? "Options" : group, spelling_of(*option), option->get_description());
  }
  const std::string footer = command.get_footer().empty() ? "" : "\n" + command.get_footer() + "\n";
  return fmt::format("{}\nUsage: {}\n{}{}", command.get_description(), usage, tables.text(), footer);
}

}  // namespace augmill::app
