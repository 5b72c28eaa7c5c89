#include "augmill/run.hpp"

#include <fmt/core.h>

#include <CLI/Validators.hpp>
#include <charconv>
#include <memory>
#include <system_error>

#include "arguments.hpp"
#include "augmill/error.hpp"
#include "commands.hpp"
#include "input_arguments.hpp"
#include "log.hpp"
#include "progress.hpp"
#include "signals.hpp"
#include "summary.hpp"
#include "util/paths.hpp"
#include "util/string_escape.hpp"
#include "util/unicode.hpp"

namespace augmill::app {
namespace {

constexpr const char* run_examples = R"(Examples:
  augmill run recipe.json photos out --copies 4 --seed 7
  augmill run detection data.yaml out                      Run a preset on a YOLO dataset.
  augmill run recipe.json images out --labels coco --annotations train.json
  augmill run recipe.json voc out --to yolo                Write the labels as YOLO.
  augmill run detection chess voc out --to yolo            Join two datasets by class name.
  augmill run recipe.json photos out --set /output/quality=90 --overwrite

Running again brings OUTPUT up to date, and finishes a run that was stopped.

Exit codes:
  0  Every input was processed.
  1  Some inputs failed, or a stale output had been edited. Each file is named.
  2  The command or the recipe is wrong. Nothing was written.
  3  A system error, such as a full disk, stopped the run. Every file written is complete.
  130, 143  The run was interrupted. Every file written is complete.)";

constexpr const char* convert_examples = R"(Examples:
  augmill convert labelme out --to coco
  augmill convert data.yaml out --to voc

The images are copied unchanged. Labels that the new format cannot hold are counted in the summary.
The exit codes are those of `augmill run`.)";

struct RunArguments {
  RecipeArguments recipe;
  Input input;
  std::filesystem::path output;
  RunOptions options;
  std::string device;
  bool quiet = false, verbose = false, json = false, strict = false;
  bool converts_only = false;
};

Shard parse_shard(const std::string& text) {
  const auto read = [](std::string_view digits, int& number) {
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return error == std::errc{} && end == digits.data() + digits.size();
  };
  Shard shard;
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos || !read(text.substr(0, slash), shard.index) ||
      !read(text.substr(slash + 1), shard.count))
    throw CLI::ValidationError{"--shard", "expected K/N, such as 0/4, but got " + text};
  return shard;
}

// The unit is required, or "4" would be four bytes. KB and KiB are both 1024 bytes, as they are to Slurm and Docker.
std::int64_t parse_memory(const std::string& text) {
  constexpr double most_bytes = 0x1p62;
  double bytes = 0;
  const char* const end = text.data() + text.size();
  const std::string unit = to_lower({std::from_chars(text.data(), end, bytes, std::chars_format::fixed).ptr, end});
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    bytes *= 1024;
    const bool is_its_unit = unit == prefix || unit == prefix + "b" || unit == prefix + "ib";
    if (is_its_unit && bytes >= 1 && bytes <= most_bytes) return static_cast<std::int64_t>(bytes);
  }
  throw CLI::ValidationError{"--max-memory", "expected a size with its unit, such as 512MB or 1.5GB, but got " + text};
}

Report run_aloud(const Recipe& recipe, const RunArguments& arguments, const std::stop_token& stop) {
  Report report{.dry_run = arguments.options.dry_run};
  RunOptions options = arguments.options;
  options.device = Device{arguments.device};
  options.stop = stop;

  ProgressDisplay display;
  if (!arguments.quiet) options.on_progress = [&](const Progress& progress) { display.show(progress); };
  options.on_failure = [&](const Failure& failure) {
    display.clear();
    log_failure(failure);
    report.failures.push_back(failure);
  };
  options.on_warning = [&](const std::string& warning) {
    display.clear();
    log_warning(warning);
    report.warnings.push_back(warning);
  };
  options.on_notice = log_info;
  if (arguments.verbose)
    options.on_detail = [&](const std::string& detail) {
      display.clear();
      log_detail(detail);
    };
  report.summary = run(recipe, arguments.input, arguments.output, options);
  return report;
}

// `run recipe.json cat.jpg new.jpg` would make a folder called new.jpg.
void refuse_image_as_output(const std::filesystem::path& output) {
  if (output == "-")
    throw UsageError{Diagnostic{.message = "OUTPUT must be a folder, and cannot be stdout",
                                .hint = "For a folder called -, give ./- as OUTPUT."}};
  if (std::error_code ignored; has_web_format(output.native()) && !std::filesystem::is_directory(output, ignored))
    throw UsageError{Diagnostic{.file = printable(output.native()),
                                .message = "OUTPUT must be a folder, but this is the name of an image",
                                .hint = "If you do mean a folder, end its name with a slash."}};
}

Exit run_command(const RunArguments& arguments) {
  if (arguments.quiet && arguments.verbose) throw UsageError{"--quiet and --verbose cannot be used together"};
  if (arguments.quiet) set_verbosity(Verbosity::quiet);
  if (arguments.verbose) set_verbosity(Verbosity::verbose);
  refuse_image_as_output(arguments.output);
  const Recipe recipe = arguments.converts_only ? parse_recipe("{}", "convert", arguments.recipe.all_overrides())
                                                : arguments.recipe.load();
  const StopSignals signals;
  const Report report = run_aloud(recipe, arguments, signals.token());
  if (arguments.options.scan_only)
    log_info("scanned " + counted(report.summary.inputs, "input"));
  else
    log_summary(report);
  if (arguments.json) fmt::print("{}\n", summary_json(report));
  const bool is_too_loud = arguments.strict && !report.warnings.empty();
  if (is_too_loud)
    log_error(fmt::format("--strict: {}{}", counted(std::ssize(report.warnings), "warning"),
                          arguments.quiet ? ", the first of them: " + report.warnings.front() : ""));
  return signals.received().value_or(!report.failures.empty() || is_too_loud ? Exit::inputs_failed : Exit::done);
}

void add_run_resources(CLI::App& command, RunArguments& arguments) {
  RunOptions& options = arguments.options;
  command.add_option("-j,--jobs", options.jobs, "The number of images to process at once (default: one per CPU).")
      ->check(CLI::Range(1, 4096).description(""))
      ->type_name("N");
  add_device(command, arguments.device);
  command
      .add_option_function<std::string>(
          "--shard", [&options](const std::string& text) { options.shard = parse_shard(text); },
          "Do part K of N, counting from 0. `augmill merge` combines the parts.")
      ->type_name("K/N");
  command.add_flag("--scan-only", options.scan_only, "Scan INPUT, store what the shards need, and stop.");
  add_max_pixels(command, options.max_pixels);
  command
      .add_option_function<std::string>(
          "--max-memory", [&options](const std::string& text) { options.max_memory = parse_memory(text); },
          "The memory for images in progress, such as 4GB (default: half of all).")
      ->type_name("SIZE");
}

void add_run_flags(CLI::App& command, RunArguments& arguments) {
  RunOptions& options = arguments.options;
  command
      .add_option_function<int>(
          "--tar-size", [&options](int size) { options.tar_size = size; },
          fmt::format("Put this many samples in each tar of a WebDataset (default: {}).", default_tar_size))
      ->type_name("N")
      ->group("Output");
  for (CLI::Option* flag :
       {command.add_flag("--overwrite", options.overwrite,
                         "Accept a changed recipe or dataset, and replace files in the way."),
        command.add_flag_callback(
            "--prune", [&options] { options.prune = true; }, "Delete stale outputs even if many inputs are gone."),
        command
            .add_flag_callback(
                "--no-prune", [&options] { options.prune = false; },
                "Keep earlier outputs that this run no longer makes.")
            ->excludes("--prune"),
        command.add_flag("--dry-run", options.dry_run, "Report what would be done, and write nothing."),
        command.add_flag("--fail-fast", options.fail_fast, "Stop at the first input that fails."),
        command.add_flag("--strict", arguments.strict, "Exit with 1 if there is a warning.")})
    flag->group("Output");
  for (CLI::Option* flag :
       {command.add_flag("-q,--quiet", arguments.quiet, "Print only errors."),
        command.add_flag("-v,--verbose", arguments.verbose, "Print the steps of each output, and the time per stage."),
        command.add_flag("--json", arguments.json, "Print the summary on stdout, as JSON.")})
    flag->group("Messages");
}

}  // namespace

void add_run(CLI::App& program, Action& chosen) {
  const auto arguments = std::make_shared<RunArguments>();
  CLI::App& command = *program.add_subcommand("run", "Augment a dataset's images and labels.");
  add_recipe_arguments(command, arguments->recipe);
  add_input_arguments(command, "The folder to write. It gets the layout of INPUT.");
  add_target_format(command, arguments->options.to);
  add_run_resources(command, *arguments);
  add_run_flags(command, *arguments);
  command.footer(run_examples);
  command.callback([&chosen, &command, arguments] {
    arguments->input = parsed_input(command);
    arguments->output = parsed_output(command);
    chosen = [arguments] { return run_command(*arguments); };
  });
}

void add_convert(CLI::App& program, Action& chosen) {
  const auto arguments = std::make_shared<RunArguments>();
  arguments->converts_only = true;
  CLI::App& command = *program.add_subcommand("convert", "Convert a dataset's labels to another format.");
  add_input_arguments(command, "The folder to write.");
  add_target_format(command, arguments->options.to)->required();
  command.add_option("--seed", arguments->recipe.seed, "The seed for a random split.")->type_name("N")->group("Recipe");
  add_overrides(command, arguments->recipe.overrides, "/split/val=0.2");
  add_run_resources(command, *arguments);
  add_run_flags(command, *arguments);
  command.footer(convert_examples);
  command.callback([&chosen, &command, arguments] {
    arguments->input = parsed_input(command);
    arguments->output = parsed_output(command);
    chosen = [arguments] { return run_command(*arguments); };
  });
}

}  // namespace augmill::app
