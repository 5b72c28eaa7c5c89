#include "augmill/inspect.hpp"

#include <fmt/format.h>

#include "arguments.hpp"
#include "augmill/error.hpp"
#include "commands.hpp"
#include "files.hpp"
#include "input_arguments.hpp"
#include "inspection.hpp"
#include "log.hpp"
#include "progress.hpp"
#include "signals.hpp"
#include "summary.hpp"
#include "util/string_escape.hpp"

namespace augmill::app {
namespace {

constexpr const char* inspect_examples = R"(Examples:
  augmill inspect data.yaml
  augmill inspect voc -o report.html       Write a page with charts, problems and examples of each class.
  augmill inspect images --annotations train.json --json

It decodes every image and reads every label.

Exit codes:
  0  No problem was found.
  1  Problems were found, and are listed.
  2  The command is wrong.)";

struct InspectArguments {
  Input input;
  InspectOptions options;
  std::vector<std::string> overrides;
  bool json = false, strict = false;
};

Inspection inspect_aloud(const InspectArguments& arguments, const std::stop_token& stop) {
  InspectOptions options = arguments.options;
  options.read = parse_recipe("{}", "inspect", arguments.overrides).input;
  options.stop = stop;
  ProgressDisplay display;
  options.on_progress = [&](const Progress& progress) { display.show(progress); };
  return inspect(arguments.input, options);
}

Exit inspect_command(const InspectArguments& arguments) {
  for (const std::string& assignment : arguments.overrides)
    if (!assignment.starts_with("/input/") && !assignment.starts_with("/input="))
      throw UsageError{fmt::format("--set {}: inspect accepts only the keys under /input", assignment)};
  const StopSignals signals;
  const Inspection inspection = inspect_aloud(arguments, signals.token());
  if (!inspection.finished) return signals.received().value_or(Exit::interrupted);

  for (const std::string& notice : inspection.notices) log_info(notice);
  log_join(inspection.joined);
  for (const std::string& warning : inspection.warnings) log_warning(warning);
  fmt::print("{}", arguments.json ? inspection_json(inspection) + '\n' : inspection_text(inspection));
  if (const std::filesystem::path& file = arguments.options.chart; !inspection.chart.empty()) {
    write_whole(file, inspection.chart);
    log_info("wrote " + printable(file.native()));
  } else if (!file.empty()) {
    log_warning(file.native() + ": the file was not written, because no image could be read");
  }
  const bool is_too_loud = arguments.strict && !inspection.warnings.empty();
  if (is_too_loud) log_error("--strict: " + counted(std::ssize(inspection.warnings), "warning"));
  return inspection.problems.empty() && !is_too_loud ? Exit::done : Exit::inputs_failed;
}

}  // namespace

void add_inspect(CLI::App& program, Action& chosen) {
  const auto arguments = std::make_shared<InspectArguments>();
  InspectOptions& options = arguments->options;
  CLI::App& command = *program.add_subcommand("inspect", "Report what a dataset contains, and what is wrong with it.");
  add_input_arguments(command);
  add_path(command, "-o,--output", options.chart,
           "The report to write (.html), or only its charts (.png, .jpg or .webp).")
      ->type_name("FILE");
  command.add_flag("--json", arguments->json, "Print the results as JSON.");
  command.add_flag("--strict", arguments->strict, "Exit with 1 on warnings, as well as on problems.");
  command.add_option("--set", arguments->overrides, "Set how images are read, such as /input/pages=channels.")
      ->type_name("POINTER=VALUE")
      ->allow_extra_args(false);
  command.add_option("-j,--jobs", options.jobs, "The number of images to read at once (default: one per CPU).")
      ->check(CLI::Range(1, 4096).description(""))
      ->type_name("N");
  add_max_pixels(command, options.max_pixels);
  command.footer(inspect_examples);
  command.callback([&chosen, &command, arguments] {
    arguments->input = parsed_input(command);
    chosen = [arguments] { return inspect_command(*arguments); };
  });
}

}  // namespace augmill::app
