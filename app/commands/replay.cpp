#include "batch/replay.hpp"

#include <fmt/format.h>

#include <memory>

#include "arguments.hpp"
#include "batch/find.hpp"
#include "commands.hpp"
#include "files.hpp"
#include "log.hpp"
#include "preview/preview.hpp"
#include "util/string_escape.hpp"

namespace augmill::app {
namespace {

constexpr const char* replay_examples = R"(Examples:
  augmill replay out cats/1_aug2.jpg --input photos -o again.jpg
  augmill replay out cats/1_aug2.jpg --input photos -o steps.png --steps)";

struct ReplayArguments {
  std::filesystem::path output, input, file;
  std::string name, device;
  bool steps = false;
};

void print_steps(const Replay& replay) {
  const SampledPlan& sampled = replay.sampled();
  const auto size_after = [&](std::size_t stages) {
    Shape shape = sampled.plan.input;
    for (std::size_t index = 0; index < stages; ++index) shape = shape_after(sampled.plan.stages[index], shape);
    return fmt::format("{}x{}", shape.size.width, shape.size.height);
  };
  fmt::print("{:>11}  {}\n", size_after(0), printable(replay.record().input));
  for (const SampledStep& step : sampled.steps) {
    std::string line = step.id.find(step.op) != std::string::npos ? step.id : fmt::format("{} ({})", step.id, step.op);
    for (const auto& [name, value] : step.values) line += fmt::format(" {}={}", name, format_value(value));
    fmt::print("{:>11}  {}\n", size_after(step.stages_end), printable(line));
  }
}

Exit replay_command(const ReplayArguments& arguments) {
  const Replay replay{arguments.output, arguments.name, arguments.input};
  replay.require_replaceable(arguments.file);
  const Device device{arguments.device};
  Bytes bytes = replay.make(device);  // For a sheet too: it proves that these steps are the ones that ran.
  if (arguments.steps) {
    bytes = preview::make_steps_sheet(replay.source(), replay.record().input, replay.sampled(), replay.recipe().exact,
                                      {.file = arguments.file, .device = device});
    print_steps(replay);
  } else if (const auto named = format_by_name(arguments.file.native());
             named && named != format_by_name(replay.record().output)) {
    log_warning(fmt::format("{}: has the bytes of {}, though its extension names another format",
                            printable(arguments.file.native()), printable(replay.record().output)));
  }
  write_whole(arguments.file, bytes);
  return Exit::done;
}

}  // namespace

void add_replay(CLI::App& program, Action& chosen) {
  const auto arguments = std::make_shared<ReplayArguments>();
  CLI::App& command = *program.add_subcommand("replay", "Make one output of a run again, from its manifest");
  add_path(command, "OUTPUT", arguments->output, "The folder that the run wrote")->required();
  command.add_option("NAME", arguments->name, "The image's path in that folder")->required()->type_name("");
  add_path(command, "--input", arguments->input, "The INPUT of the run")->required()->type_name("PATH");
  add_path(command, "-o,--output", arguments->file, "The file to write, or - for stdout")
      ->required()
      ->type_name("FILE");
  command.add_flag("--steps", arguments->steps, "Write a sheet of the image after each step, and list the values");
  add_device(command, arguments->device);
  command.footer(replay_examples);
  command.callback([&chosen, arguments] { chosen = [arguments] { return replay_command(*arguments); }; });
}

}  // namespace augmill::app
