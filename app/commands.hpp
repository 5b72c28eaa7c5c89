#pragma once

#include <CLI/App.hpp>
#include <cstdint>
#include <functional>

namespace augmill::app {

enum class Exit : std::uint8_t {
  done = 0,
  inputs_failed = 1,
  usage = 2,
  environment = 3,
  interrupted = 130,
  terminated = 143
};

// Runs a command whose arguments have been parsed. main turns what it throws into a message and an exit code.
using Action = std::function<Exit()>;

// Each declares its subcommand, which sets `chosen` if the user calls it.
void add_run(CLI::App& program, Action& chosen);
void add_convert(CLI::App& program, Action& chosen);
void add_inspect(CLI::App& program, Action& chosen);
void add_preview(CLI::App& program, Action& chosen);
void add_check(CLI::App& program, Action& chosen);
void add_ops(CLI::App& program, Action& chosen);
void add_schema(CLI::App& program, Action& chosen);
void add_import(CLI::App& program, Action& chosen);
void add_replay(CLI::App& program, Action& chosen);
void add_merge(CLI::App& program, Action& chosen);
void add_devices(CLI::App& program, Action& chosen);

}  // namespace augmill::app
