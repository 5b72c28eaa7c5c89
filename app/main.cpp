#include <malloc.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <iterator>
#include <new>
#include <opencv2/core/utility.hpp>

#include "augmill/error.hpp"
#include "augmill/version.hpp"
#include "commands.hpp"
#include "help.hpp"
#include "input_arguments.hpp"
#include "log.hpp"

namespace augmill::app {
namespace {

constexpr const char* overview = R"(Examples:
  augmill run recipe.json photos out --copies 4      Write four augmented copies of each image.
  augmill convert voc out --to yolo                  Convert the labels to YOLO.
  augmill inspect data.yaml                          Check a dataset for problems.
  augmill preview recipe.json photos -o sheet.png    See what a recipe does before running it.
  augmill ops affine                                 Show the parameters of an operator.

For a command's options, run `augmill COMMAND --help` or `augmill help COMMAND`.)";

Diagnostic explain_wrong_call(const CLI::App& program, const CLI::ParseError& error) {
  const auto called = program.get_subcommands();
  if (!called.empty())
    return {.message = error.what(), .hint = "See `augmill " + called.front()->get_name() + " --help`."};
  const auto unknown = program.remaining();
  return {.message = unknown.empty() ? "a command is required" : '"' + unknown.front() + "\" is not a command",
          .hint = "See `augmill --help`."};
}

Exit parse_and_run(int argc, const char* const* argv) {
  CLI::App program{"Augments image datasets.", "augmill"};
  program.set_version_flag("--version", "augmill " + std::string{version()}, "Print the version.");
  program.set_help_flag("-h,--help", "Print this help.");
  program.require_subcommand(1);
  Action chosen;
  for (const auto add : {add_run, add_convert, add_inspect, add_preview, add_check, add_ops, add_schema, add_import,
                         add_replay, add_merge, add_devices})
    add(program, chosen);
  program.footer(overview);  // Last, or the commands would inherit it.

  // CLI11 takes the words last first. "help run" is "run --help".
  std::vector<std::string> words(std::make_reverse_iterator(argv + argc), std::make_reverse_iterator(argv + 1));
  if (!words.empty() && words.back() == "help") {
    words.pop_back();
    const auto is_named = [&](const CLI::App* command) { return command->get_name() == words.back(); };
    if (words.empty() || !program.get_subcommands(is_named).empty()) words.insert(words.begin(), "--help");
  }

  try {
    program.parse(words);
  } catch (const CLI::CallForVersion& call) {
    std::cout << call.what() << '\n';
    return Exit::done;
  } catch (const CLI::CallForHelp&) {
    const auto called = program.get_subcommands();
    std::cout << help_text(called.empty() ? program : *called.front());
    return Exit::done;
  } catch (const CLI::ParseError& error) {
    throw UsageError{explain_wrong_call(program, error)};
  }
  try {
    return chosen();
  } catch (const UsageError& error) {
    const std::shared_ptr<const Input>& retry = error.diagnostic().retry;
    if (!retry) throw;
    log_error(error.what());
    const CLI::App& command = *program.get_subcommands().front();
    log_command(command_with_input({argv, argv + argc}, command, *retry), ignores_more(*retry, command));
    return Exit::usage;
  }
}

Exit reported(const std::exception& error, Exit code) {
  log_error(error.what());
  return code;
}

// The next image needs what the last one freed, and faulting that in again takes a quarter of a deep image's time.
void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 16 << 20);  // NOLINT(concurrency-mt-unsafe): there is one thread so far.
  mallopt(M_TRIM_THRESHOLD, 32 << 20);  // NOLINT(concurrency-mt-unsafe)
#endif
}

Exit outcome(int argc, const char* const* argv) {
  try {
    keep_freed_memory();
    cv::setNumThreads(0);           // The jobs are the parallelism.
    std::signal(SIGXFSZ, SIG_IGN);  // A file past `ulimit -f` is then an error like a full disk.
    const Exit code = parse_and_run(argc, argv);
    if (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw EnvironmentError{"stdout cannot be written"};
    return code;
  } catch (const UsageError& error) {
    return reported(error, Exit::usage);
  } catch (const InputError& error) {
    return reported(error, Exit::inputs_failed);
  } catch (const std::bad_alloc&) {
    return reported(EnvironmentError{"there is not enough memory"}, Exit::environment);
  } catch (const std::exception& error) {
    return reported(error, Exit::environment);
  }
}

}  // namespace
}  // namespace augmill::app

int main(int argc, char** argv) { return static_cast<int>(augmill::app::outcome(argc, argv)); }
