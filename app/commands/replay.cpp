#include "augmill/replay.hpp"

#include <fmt/format.h>

#include <memory>
#include <vector>

#include "arguments.hpp"
#include "commands.hpp"
#include "files.hpp"
#include "log.hpp"
#include "util/paths.hpp"
#include "util/string_escape.hpp"

namespace augmill::app {
namespace {

constexpr const char* replay_examples = R"(Examples:
  augmill replay out cats/1_aug2.jpg --input photos -o again.jpg
  augmill replay out cats/1_aug2.jpg --input photos -o steps.png --steps)";

struct ReplayArguments {
  std::filesystem::path output, file;
  std::vector<std::string> inputs;
  std::string name, device;
  bool steps = false;
};

void print_steps(const Replayed& replayed) {
  const auto print = [](int width, int height, const std::string& line) {
    fmt::print("{:>11}  {}\n", fmt::format("{}x{}", width, height), printable(line));
  };
  print(replayed.input_width, replayed.input_height, replayed.input);
  for (const ReplayedStep& step : replayed.steps) {
    std::string line = step.id.find(step.op) != std::string::npos ? step.id : fmt::format("{} ({})", step.id, step.op);
    for (const auto& [name, value] : step.values) line += fmt::format(" {}={}", name, value);
    print(step.width, step.height, line);
  }
}

Exit replay_command(const ReplayArguments& arguments) {
  const Replayed replayed = replay(arguments.output, arguments.name, arguments.inputs.front(),
                                   {.file = arguments.file,
                                    .steps = arguments.steps,
                                    .device = Device{arguments.device},
                                    .other_inputs = {arguments.inputs.begin() + 1, arguments.inputs.end()}});
  if (!replayed.note.empty()) log_warning(printable(replayed.note));
  if (arguments.steps) {
    print_steps(replayed);
  } else if (const auto named = format_by_name(arguments.file.native());
             named && named != format_by_name(replayed.output)) {
    log_warning(fmt::format("{}: the file is in the format of {}, though its extension names another format",
                            printable(arguments.file.native()), printable(replayed.output)));
  }
  write_whole(arguments.file, replayed.bytes);
  return Exit::done;
}

}  // namespace

void add_replay(CLI::App& program, Action& chosen) {
  const auto arguments = std::make_shared<ReplayArguments>();
  CLI::App& command = *program.add_subcommand("replay", "Recreate one output of a run from the run's manifest.");
  add_path(command, "OUTPUT", arguments->output, "The folder that the run wrote.")->required();
  command.add_option("NAME", arguments->name, "The image's path relative to that folder.")->required()->type_name("");
  command.add_option("--input", arguments->inputs, "The INPUT of the run. Repeat the option if it had several.")
      ->check(check_path)
      ->allow_extra_args(false)
      ->required()
      ->type_name("PATH");
  add_path(command, "-o,--output", arguments->file, "The file to write, or - for stdout.")
      ->required()
      ->type_name("FILE");
  command.add_flag("--steps", arguments->steps,
                   "Write a sheet of the image after each step, and list the random values.");
  add_device(command, arguments->device);
  command.footer(replay_examples);
  command.callback([&chosen, arguments] { chosen = [arguments] { return replay_command(*arguments); }; });
}

}  // namespace augmill::app
