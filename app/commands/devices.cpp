#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <memory>

#include "commands.hpp"
#include "device/self_test.hpp"

namespace augmill::app {
namespace {

void print_card(const DeviceInfo& card) { std::cout << fmt::format("{:<10}{}\n", card.name, card.description); }

// To have no card is an answer, and not a failure.
Exit list_devices() {
  print_card({"cpu", "always there"});
  try {
    const auto accelerator = open_accelerator("ascend:all");
    for (const DeviceInfo& card : accelerator->cards()) print_card(card);
  } catch (const EnvironmentError& error) {
    std::cout << error.what() << '\n';
  }
  return Exit::done;
}

void print_verdicts(const std::vector<Verdict>& verdicts) {
  static constexpr std::string_view row = "  {:<19}{:<30}{:>6}{:>9}{:>9}  {}\n";
  std::cout << fmt::format(row, "route", "operators", "probes", "differs", "allowed", "result");
  for (const Verdict& verdict : verdicts) {
    const DeviceRoute& route = *verdict.route;
    std::cout << fmt::format(row, route.name, route.calls, verdict.probes, fmt::format("{:.3g}", verdict.difference),
                             route.tolerance, verdict.passed() ? "ok" : "FAILED: " + verdict.failure);
  }
}

Exit test_devices(const std::string& name) {
  const auto accelerator = open_accelerator(name);
  if (!accelerator) throw UsageError("--test compares a device with the CPU, so it needs another device than cpu");
  std::cout << "augmill " AUGMILL_VERSION ": each route's largest difference from the CPU, in levels of 255\n";
  bool passed = true;
  for (std::size_t card = 0; card < accelerator->cards().size(); ++card) {
    print_card(accelerator->cards()[card]);
    std::cout.flush();  // The first calls of each operator are slow.
    const std::vector<Verdict> verdicts = test_routes(*accelerator, card, Depth::thorough);
    print_verdicts(verdicts);
    passed &= std::ranges::all_of(verdicts, &Verdict::passed);
  }
  return passed ? Exit::done : Exit::inputs_failed;
}

}  // namespace

void add_devices(CLI::App& program, Action& chosen) {
  CLI::App* command = program.add_subcommand("devices", "List the devices, or compare each with the CPU");
  CLI::Option* test =
      command->add_flag("--test")->description("Compare every route with the CPU; exit 1 if one is out of tolerance");
  const auto name = std::make_shared<std::string>("ascend:all");
  command->add_option("--device", *name, "The cards to test, as in ascend:0,1")
      ->type_name("NAME")
      ->capture_default_str()
      ->needs(test);
  command->footer("Examples:\n  augmill devices\n  augmill devices --test --device ascend:0");
  command->callback([&chosen, test, name] {
    chosen = [test, name] { return test->count() > 0 ? test_devices(*name) : list_devices(); };
  });
}

}  // namespace augmill::app
