#include "augmill/merge.hpp"

#include <fmt/core.h>

#include <memory>

#include "arguments.hpp"
#include "commands.hpp"
#include "log.hpp"

namespace augmill::app {
namespace {

constexpr const char* merge_examples = R"(Example:
  augmill run recipe.json photos out --shard 0/2
  augmill run recipe.json photos out --shard 1/2
  augmill merge out

It exits with 2 while a shard is missing or unfinished, and with 1 if an input failed in any shard.)";

struct MergeArguments {
  std::filesystem::path output;
  bool overwrite = false, quiet = false;
};

Exit merge_command(const MergeArguments& arguments) {
  if (arguments.quiet) set_verbosity(Verbosity::quiet);
  const Merged merged = merge_shards(arguments.output, {.overwrite = arguments.overwrite});
  for (const Failure& failure : merged.failures) log_failure(failure);
  log_info(fmt::format("{}: {}, {} failed",
                       merged.shards == 0 ? "nothing to merge" : fmt::format("merged {} shards", merged.shards),
                       counted(merged.outputs, "output"), counted(std::ssize(merged.failures), "input")));
  return merged.failures.empty() ? Exit::done : Exit::inputs_failed;
}

}  // namespace

void add_merge(CLI::App& program, Action& chosen) {
  const auto arguments = std::make_shared<MergeArguments>();
  CLI::App& command = *program.add_subcommand("merge", "Combine the finished shards of a run.");
  add_path(command, "OUTPUT", arguments->output, "The folder that the shards wrote.")->required();
  command.add_flag("--overwrite", arguments->overwrite, "Replace annotation files that augmill did not write.");
  command.add_flag("-q,--quiet", arguments->quiet, "Print only errors.");
  command.footer(merge_examples);
  command.callback([&chosen, arguments] { chosen = [arguments] { return merge_command(*arguments); }; });
}

}  // namespace augmill::app
