#include "augmill/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <tuple>

#include "batch/open_dataset.hpp"
#include "batch/overwrite_policy.hpp"
#include "batch/shards.hpp"
#include "batch/worker_pool.hpp"
#include "device/backend.hpp"
#include "util/machine.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

void check_run_options(const RunOptions& options) {
  const auto [index, count] = options.shard;
  if (count > max_shards || index < 0 || index >= count)
    throw UsageError{fmt::format("there is no shard {}/{}\n  in K/N, K counts from 0 to N-1, and N is at most {}",
                                 index, count, max_shards)};
  if (options.max_pixels < 1 || options.max_pixels > highest_max_pixels)
    throw UsageError{fmt::format("the limit on pixels must be from 1 to {}", highest_max_pixels)};
  if (options.jobs < 0 || options.max_memory < 0) throw UsageError{"jobs and memory cannot be negative"};
}

// Naming the outputs alone would take minutes before it failed.
void require_room_for_outputs(const Recipe& recipe, const Dataset& dataset, Shard shard) {
  const std::int64_t outputs = std::ranges::count(dataset.items(), true, &Sample::augment) * recipe.copies;
  // Every shard hashes all the names, and keeps track of its own.
  const auto least = outputs * std::int64_t{sizeof(std::uint64_t)} +
                     outputs / shard.count * std::int64_t{sizeof(Slot) + sizeof(JournalOffset)};
  if (least > usable_memory(group_limits()))
    throw EnvironmentError{
        fmt::format("there is not enough memory to keep track of {} outputs\n  ask for fewer copies", outputs)};
}

Header header_for(const Recipe& recipe, const Dataset& dataset, const RunOptions& options) {
  Header header{.recipe = recipe_line(recipe),
                .device = options.device.backend() != nullptr ? options.device.backend()->kind() : "cpu",
                .shard = options.shard,
                .indexes = dataset.index_paths()};
  std::ranges::sort(header.indexes);
  for (const Sample& item : dataset.items()) header.listing_hash = hash_of(item.name, header.listing_hash);
  return header;
}

// Copy k never depends on how many copies there are, so asking for more keeps those that are made.
std::uint64_t settings_hash_for(Recipe recipe, const Input& input, const Header& header) {
  recipe.copies = 1;
  recipe.keep_original = false;
  return hash_of(fmt::format("{} {} {} {} {}", header.program, header.device, input.labels_in_stored_frame,
                             input.voc_zero_based, to_json(recipe)));
}

// One run, from the moment that its names are known to be sound.
class FolderRun {
 public:
  FolderRun(const Recipe& recipe, const Input& input, const Dataset& dataset, const OutputPaths& layout,
            const Workspace* workspace, const std::filesystem::path& output, const RunOptions& options,
            Reporter& reporter)
      : recipe_(recipe),
        dataset_(dataset),
        layout_(layout),
        options_(options),
        workspace_(workspace),
        reporter_(reporter),
        output_(output),
        header_(header_for(recipe, dataset, options)),
        settings_hash_(settings_hash_for(recipe, input, header_)),
        index_entries_(inspect_indexes()),
        journal_(workspace, output_, header_),
        history_(output_, header_, options.overwrite, journal_, reporter),
        inputs_(input, dataset, output),
        slots_(layout.slots()) {}

  Summary complete() {
    check_paths();
    journal_.publish();
    if (!options_.dry_run)
      for (const Shard shard : history_.superseded()) output_.remove(manifest_name(shard));

    Summary summary = make_outputs();
    journal_.flush();
    reporter_.report_gathered();
    if (!summary.finished) return summary;

    if (!options_.dry_run) write_indexes(summary.jobs);
    const std::vector<Record> stale = settle_dropped(find_dropped(), summary);
    if (!options_.dry_run) journal_.finish(sorted_lines(stale));
    return summary;
  }

 private:
  // Another shard may write these at any moment, but only after its manifest: so look before the manifests are read.
  std::vector<OutputFolder::Entry> inspect_indexes() {
    std::vector<OutputFolder::Entry> entries;
    entries.reserve(header_.indexes.size());
    for (const std::string& path : header_.indexes) entries.push_back(output_.inspect(path));
    return entries;
  }

  void check_paths() {
    const OverwritePolicy guard{output_, inputs_, history_, options_.overwrite};
    guard.check(manifest_name(options_.shard), OutputFolder::Entry::none);
    for (std::size_t index = 0; index < index_entries_.size(); ++index)
      guard.check(header_.indexes[index], index_entries_[index]);
    for (const Task& task : layout_.tasks())
      for (int copy = task.first_copy; copy < task.end_copy; ++copy)
        for (const std::string& path : layout_.paths(task.item, copy)) guard.check(path, output_.inspect(path));
  }

  Summary make_outputs() {
    const GroupLimits limits = group_limits();
    const std::int64_t memory = options_.max_memory > 0 ? options_.max_memory : usable_memory(limits) / 2;
    const std::int64_t wanted = options_.jobs > 0 ? options_.jobs : usable_cpus(limits);
    const auto jobs = static_cast<int>(std::clamp<std::int64_t>(std::ssize(slots_), 1, wanted));
    RunContext context{.recipe = recipe_,
                       .dataset = dataset_,
                       .layout = layout_,
                       .options = options_,
                       .output = output_.root(),
                       .workspace = workspace_,
                       .history = history_,
                       .journal = journal_,
                       .reporter = reporter_,
                       .settings_hash = settings_hash_,
                       .slots = slots_,
                       .file_memory = MemoryBudget{memory / 4},
                       .pixel_memory = MemoryBudget{memory - memory / 4}};
    reporter_.expect(std::ssize(slots_));
    const auto [stats, objects] = run_workers(context, jobs);

    Summary summary{.finished = !context.stop.stop_requested(),
                    .jobs = jobs,
                    .inputs = std::ssize(layout_.tasks()),
                    .failed_inputs = reporter_.failed_inputs(),
                    .outputs = reporter_.progress(),
                    .on_device = {stats.on_device.begin(), stats.on_device.end()},
                    .on_cpu = {stats.on_cpu.begin(), stats.on_cpu.end()},
                    .objects = objects};
    for (const auto& [stage, time] : stats.time)
      summary.stage_seconds[stage] = std::chrono::duration<double>{time}.count();
    return summary;
  }

  void write_indexes(int jobs) {
    if (header_.indexes.empty()) return;
    std::vector<CompletedOutput> outputs;
    outputs.reserve(slots_.size());
    for (const Task& task : layout_.tasks())
      for (int copy = task.first_copy; copy < task.end_copy; ++copy)
        if (const Slot& slot = slots_[task.slot(copy)]; slot.outcome != Outcome::failed) {
          Record record = parse_record(journal_.line(slot.line));
          outputs.push_back({task.item, std::move(record.output), copy, record.input_shape, record.input_hash});
        }
    const auto write = [&](const std::string& path, const auto& produce) {
      write_pieces(*workspace_, output_, path, produce);
    };
    for (const std::string& warning : dataset_.finish(outputs, jobs, write)) reporter_.warn(warning);
  }

  // The files of earlier runs that this one did not make, as their input is gone or fails now. Sorted by input.
  std::vector<Record> find_dropped() {
    std::set<std::uint64_t> unmade;
    for (const Task& task : layout_.tasks())
      for (int copy = task.first_copy; copy < task.end_copy; ++copy)
        if (slots_[task.slot(copy)].outcome == Outcome::failed)
          for (const std::string& path : layout_.paths(task.item, copy)) unmade.insert(hash_of(path));

    std::vector<Record> dropped;
    for (const RecordedFile& claim : history_.claims()) {
      if (layout_.makes(claim.path_hash) && !unmade.contains(claim.path_hash)) continue;
      if (!dropped.empty() && hash_of(dropped.back().output) == claim.path_hash) continue;
      const Record record = parse_record(journal_.line(claim.line));
      for (const std::string& path : claimed_paths(record))
        if (hash_of(path) == claim.path_hash)
          dropped.push_back({.input = record.input, .output = path, .copy = record.copy, .status = Status::stale});
    }
    std::ranges::sort(dropped, {},
                      [](const Record& record) { return std::tie(record.input, record.copy, record.output); });
    return dropped;
  }

  // Prunes or reports those that are still there. Returns those that stay.
  std::vector<Record> settle_dropped(const std::vector<Record>& dropped, Summary& summary) {
    std::vector<Record> stale;
    for (const Record& record : dropped) {
      const OutputFolder::Entry entry = output_.inspect(record.output);
      const bool is_there = entry == OutputFolder::Entry::file;
      if ((!is_there && entry != OutputFolder::Entry::none) || inputs_.contains(record.output, entry)) continue;
      // Even one that is gone: a run may have been killed before it removed the folder too.
      if (options_.prune && !options_.dry_run) output_.remove(record.output);
      if (!is_there) continue;
      if (options_.prune) {
        ++summary.pruned;
        reporter_.detail(printable(record.output) + (options_.dry_run ? ": would be deleted" : ": deleted"));
      } else {
        stale.push_back(record);
      }
    }
    summary.stale = std::ssize(stale);
    report(stale);
    return stale;
  }

  void report(const std::vector<Record>& stale) {
    if (stale.empty()) return;
    for (const Record& record : stale) reporter_.detail(printable(record.output) + ": stale");
    reporter_.warn(fmt::format("{}{} no longer made by this run; --prune deletes such stale files",
                               printable(stale.front().output),
                               stale.size() == 1 ? " is" : fmt::format(" and {} more are", stale.size() - 1)));
  }

  // By input; an input's stale files follow its outputs.
  std::vector<JournalOffset> sorted_lines(std::span<const Record> stale) {
    std::vector<JournalOffset> lines;
    lines.reserve(slots_.size() + stale.size());
    for (const Task& task : layout_.tasks()) {
      for (; !stale.empty() && stale.front().input < dataset_.items()[task.item].name; stale = stale.subspan(1))
        lines.push_back(journal_.add(format_record(stale.front())));
      for (int copy = task.first_copy; copy < task.end_copy; ++copy) lines.push_back(slots_[task.slot(copy)].line);
    }
    for (const Record& record : stale) lines.push_back(journal_.add(format_record(record)));
    return lines;
  }

  const Recipe& recipe_;
  const Dataset& dataset_;
  const OutputPaths& layout_;
  const RunOptions& options_;
  const Workspace* workspace_;
  Reporter& reporter_;
  OutputFolder output_;
  Header header_;
  std::uint64_t settings_hash_;
  std::vector<OutputFolder::Entry> index_entries_;
  Journal journal_;
  History history_;
  InputsInOutput inputs_;
  std::vector<Slot> slots_;
};

}  // namespace

Summary run(const Recipe& recipe, const Input& input, const std::filesystem::path& output, const RunOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  check_run_options(options);
  refuse_same_folder(input, output);
  const std::unique_ptr<Dataset> dataset = open_dataset(input, recipe, output, options.shard);
  require_room_for_outputs(recipe, *dataset, options.shard);
  const OutputPaths layout{recipe, *dataset, options.shard};

  Reporter reporter{options};
  for (const auto& warnings : {dataset->warnings(), options.device.warnings()})
    for (const std::string& warning : warnings) reporter.warn(warning);

  const auto workspace = options.dry_run ? nullptr : std::make_unique<Workspace>(output, options.shard);
  if (workspace && !workspace->is_locked())
    reporter.warn(printable(output.native()) + ": its file system has no locks, so a second run would go unnoticed");
  Summary summary = FolderRun{recipe, input, *dataset, layout, workspace.get(), output, options, reporter}.complete();
  summary.seconds = std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
  return summary;
}

}  // namespace augmill
