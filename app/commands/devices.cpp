#include <fmt/core.h>

#include <iostream>
#include <memory>
#include <utility>

#include "augmill/device.hpp"
#include "augmill/error.hpp"
#include "augmill/version.hpp"
#include "commands.hpp"

namespace augmill::app {
namespace {

void print_card(const DeviceInfo& card) { std::cout << fmt::format("{:<10}{}\n", card.name, card.description); }

// To have no card is an answer, and not a failure.
Exit list_devices() {
  print_card({"cpu", "always available"});
  try {
    for (const DeviceInfo& card : list_cards()) print_card(card);
  } catch (const EnvironmentError& error) {
    std::cout << error.what() << '\n';
  }
  return Exit::done;
}

Exit test_devices(const std::string& name) {
  static constexpr std::string_view row = "  {:<19}{:<30}{:>6}{:>9}{:>9}  {}\n";
  bool passed = true, is_first = true;
  const auto on_card = [&](const DeviceInfo& card) {
    if (std::exchange(is_first, false))
      std::cout << "augmill " << version()
                << ": the largest difference between each route and the CPU, in levels from 0 to 255\n";
    print_card(card);
    std::cout << fmt::format(row, "route", "operators", "probes", "differs", "allowed", "result");
    std::cout.flush();  // The first calls of each operator are slow.
  };
  test_cards(name, on_card, [&](const RouteTest& test) {
    std::cout << fmt::format(row, test.route, test.operators, test.probes, fmt::format("{:.3g}", test.difference),
                             test.tolerance, test.failure.empty() ? "ok" : "FAILED: " + test.failure);
    passed &= test.failure.empty();
  });
  return passed ? Exit::done : Exit::inputs_failed;
}

}  // namespace

void add_devices(CLI::App& program, Action& chosen) {
  CLI::App* command = program.add_subcommand("devices", "List the devices, or test them against the CPU.");
  CLI::Option* test = command->add_flag("--test")->description(
      "Compare each device operation with the CPU. Exit with 1 if one differs too much.");
  const auto name = std::make_shared<std::string>("ascend:all");
  command->add_option("--device", *name, "The cards to test, such as ascend:0,1.")
      ->type_name("NAME")
      ->capture_default_str()
      ->needs(test);
  command->footer("Examples:\n  augmill devices\n  augmill devices --test --device ascend:0");
  command->callback([&chosen, test, name] {
    chosen = [test, name] { return test->count() > 0 ? test_devices(*name) : list_devices(); };
  });
}

}  // namespace augmill::app
