#include "augmill/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <iterator>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <tuple>

#include "batch/output_paths.hpp"
#include "batch/overwrite_policy.hpp"
#include "batch/schedule.hpp"
#include "batch/shard_outputs.hpp"
#include "batch/shared_scan.hpp"
#include "batch/stale_files.hpp"
#include "batch/tar_packer.hpp"
#include "batch/worker.hpp"
#include "dataset/names.hpp"
#include "dataset/open.hpp"
#include "dataset/webdataset/tar_names.hpp"
#include "device/backend.hpp"
#include "pipeline/index_files.hpp"
#include "storage/archive/archive_source.hpp"
#include "storage/shards.hpp"
#include "util/machine.hpp"
#include "util/parallel.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

void check_run_options(const RunOptions& options) {
  const auto [index, count] = options.shard;
  if (count > max_shards || index < 0 || index >= count)
    throw UsageError{
        Diagnostic{.message = fmt::format("there is no shard {}/{}", index, count),
                   .hint = fmt::format("In --shard K/N, K counts from 0 to N-1, and N is at most {}.", max_shards)}};
  if (options.max_pixels < 1 || options.max_pixels > highest_max_pixels)
    throw UsageError{fmt::format("the pixel limit must be from 1 to {}", highest_max_pixels)};
  if (options.tar_size && *options.tar_size < 1) throw UsageError{"--tar-size must be at least 1"};
  if (options.jobs < 0 || options.max_memory < 0) throw UsageError{"jobs and memory cannot be negative"};
}

// Naming the outputs alone would take minutes before it failed.
void require_room_for_outputs(const DatasetPlan& plan, Shard shard) {
  std::int64_t outputs = 0;
  for (const OutputRange& range : plan.outputs()) outputs += range.size();
  // Every shard hashes all the names, and keeps track of its own.
  const auto least = outputs * std::int64_t{sizeof(std::uint64_t)} +
                     outputs / shard.count * std::int64_t{sizeof(Slot) + sizeof(JournalOffset)};
  if (least > usable_memory(group_limits()))
    throw EnvironmentError{
        Diagnostic{.message = fmt::format("there is not enough memory to keep track of {} outputs", outputs),
                   .hint = "Ask for fewer copies."}};
}

Input without_absolute_paths(Input input, bool is_joined) {
  for (std::filesystem::path* path : {&input.annotations, &input.masks})
    if (path->is_absolute() || (!path->empty() && std::filesystem::exists(*path)) || !archive_in_path(*path).empty())
      *path = absolute_path(*path).lexically_relative(absolute_path(input.path));
  // `replay` tells joined inputs apart by their names.
  input.path = is_joined ? absolute_path(input.path).filename() : "";
  for (Input& other : input.others) other = without_absolute_paths(other, true);
  return input;
}

ManifestHeader header_for(const OutputLayout& layout, const RunOptions& options) {
  const DatasetPlan& plan = layout.plan();
  ManifestHeader header{.recipe = recipe_line(layout.given_recipe()),
                        .device = options.device.backend() != nullptr ? options.device.backend()->kind() : "cpu",
                        .renderer = renderer_revision,
                        .shard = options.shard,
                        .indexes = index_paths(layout),
                        .tar_size = layout.has_tars() ? options.tar_size.value_or(default_tar_size) : 0,
                        .to = options.to};
  // A table of boxes is read back in the format that the manifest gives.
  if (plan.needs().reads_labels() || !plan.input().box_format.empty())
    header.labels = without_absolute_paths(plan.input(), !plan.input().others.empty());
  std::ranges::sort(header.indexes);
  for (const Sample& sample : plan.samples()) header.listing_hash = hash_of(sample.name, header.listing_hash);
  if (!plan.dataset().parts.empty())
    for (const Join::Class& one : plan.expected().joined.classes)
      header.listing_hash = hash_of(one.name, header.listing_hash);
  // Shards must also agree on what depends on the content of all the inputs.
  if (layout.hash() != 0 || plan.counts_classes())
    for (const OutputRange& range : plan.outputs())
      header.listing_hash = hash_of(
          fmt::format("{} {} {} {}", layout.hash(), layout.image_path(range.first), range.size(), range.records),
          header.listing_hash);
  return header;
}

// Copy k never depends on how many copies there are, so asking for more keeps those that are made.
std::uint64_t settings_hash_for(const OutputLayout& layout, const ManifestHeader& header) {
  const Input& input = layout.plan().input();
  Recipe recipe = layout.plan().recipe();
  recipe.copies = 1;
  recipe.keep_original = false;
  recipe.balance.reset();
  return hash_of(fmt::format("{} {} {} {} {} {}", header.program, header.renderer, header.device,
                             input.labels_in_stored_frame, input.voc_zero_based, to_json(recipe)),
                 layout.hash());
}

std::int64_t cache_bytes(const RunOptions& options) {
  return std::min(options.max_memory / 4, CacheLimits::most_recent_bytes);
}

// One run, from the moment that its names are known to be valid. The constructor makes the last refusals.
class FolderRun {
 public:
  FolderRun(const OutputLayout& layout, const OutputPaths& paths, const Workspace* workspace,
            const std::filesystem::path& output, const RunOptions& options, Reporter& reporter)
      : layout_(layout),
        plan_(layout.plan()),
        paths_(paths),
        options_(options),
        workspace_(workspace),
        reporter_(reporter),
        output_(output),
        header_(header_for(layout, options)),
        index_entries_(inspect_indexes()),
        journal_(workspace, output_, header_),
        history_(output_, header_, plan_, options, journal_, reporter),
        inputs_(plan_.input(), plan_.dataset(), output),
        stash_(workspace),
        outputs_(layout, stash_, options.jobs),
        spool_(output, options.shard),
        policy_{output_, inputs_, history_, options.overwrite} {
    check_paths();
    if (!options.overwrite && !history_.claims().empty()) refuse_edited_files();
  }

  Summary complete() {
    journal_.publish();
    if (!options_.dry_run)
      for (const Shard shard : history_.superseded()) output_.remove(manifest_name(shard));

    Summary summary = make_outputs();
    journal_.flush();
    reporter_.report_gathered();
    for (const std::string& warning : plan_.warn_of_partners()) reporter_.warn(warning);
    if (!summary.finished) return summary;

    if (!options_.dry_run)
      write_indexes(layout_, outputs_,
                    [&](const std::string& path, const auto& produce) { journal_.write_index(path, produce); });
    const StaleFiles pruner{layout_, paths_, outputs_, history_, journal_, output_, inputs_, options_, reporter_};
    std::vector<Record> stale;
    std::set<std::string> tars;
    if (layout_.has_tars()) {
      stale = pruner.prune_samples(summary);
      tars = name_tars(stale);
      summary.finished = options_.dry_run || pack_tars(tars, stale);
      if (!summary.finished) return summary;
    }
    std::ranges::move(pruner.prune_files(tars, summary), std::back_inserter(stale));
    if (options_.dry_run) return summary;
    if (options_.shard.count == 1) SharedScan::remove(output_);
    Spool::remove(output_, options_.shard);
    std::ranges::sort(stale, {}, [](const Record& one) { return std::tie(one.input, one.copy, one.output); });
    journal_.finish(sorted_lines(stale));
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
    policy_.check(manifest_name(options_.shard), OutputFolder::Entry::none);
    for (std::size_t index = 0; index < index_entries_.size(); ++index)
      policy_.check(header_.indexes[index], index_entries_[index]);
    const auto check = [&](const std::string& path) { policy_.check(path, output_.inspect(path)); };
    if (layout_.has_tars())
      std::ranges::for_each(name_tars({}), check);
    else
      outputs_.for_each_slot([&](const OutputId& id, const Slot&) { std::ranges::for_each(layout_.paths(id), check); });
  }

  // Shards replace the indexes that they share at any moment, so a shard cannot tell an edit of those.
  void refuse_edited_files() {
    if (options_.shard.count == 1)
      for (const std::string& path : header_.indexes) refuse_if_edited(history_, output_, path);
    if (layout_.has_tars()) return;
    std::vector<std::optional<OutputFolder>> folders(options_.jobs);
    for_each_index(outputs_.tasks().size(), options_.jobs, [&](std::size_t index, int worker) {
      if (options_.stop.stop_requested()) throw Interrupted{};
      OutputFolder& folder = folders[worker] ? *folders[worker] : folders[worker].emplace(output_.root());
      const OutputRange& range = outputs_.tasks()[index].outputs;
      for (int offset = 0; offset < range.size(); ++offset)
        for (const std::string& path : layout_.paths(range.id(offset))) refuse_if_edited(history_, folder, path);
    });
  }

  // The files for the outputs that have not failed so far, and for these stale samples.
  std::set<std::string> name_tars(std::span<const Record> stale) const {
    std::map<Split, std::int64_t> samples;
    outputs_.for_each_slot([&](const OutputId& id, const Slot& slot) {
      if (slot.outcome != Outcome::failed) ++samples[plan_.samples()[id.sample].split];
    });
    for (const Record& record : stale) ++samples[split_of_member(record.output).value()];
    return tar_files(samples, header_.tar_size, options_.shard);
  }

  // Updates the slots and the stale records. Returns false if it was stopped.
  bool pack_tars(const std::set<std::string>& tars, std::span<Record> stale) {
    for (const std::string& path : tars)  // Stale samples may need a tar that was not checked at the start.
      if (!stale.empty()) policy_.check(path, output_.inspect(path));
    std::vector<JournalOffset> lines;
    for (const Slot& slot : outputs_.slots()) lines.push_back(slot.line);
    for (const Record& record : stale) lines.push_back(journal_.add(format_record(record)));
    if (!TarPacker{journal_, output_, lines, options_.jobs}.pack(*workspace_, spool_, options_.stop)) return false;
    auto line = lines.begin();
    for (Slot& slot : outputs_.slots()) slot.line = *line++;
    for (Record& record : stale) record = parse_record(journal_.line(*line++));
    return true;
  }

  Summary make_outputs() {
    const std::span<Slot> slots = outputs_.slots();
    const auto jobs = static_cast<int>(std::clamp<std::int64_t>(std::ssize(slots), 1, options_.jobs));
    RunContext context{.layout = layout_,
                       .options = options_,
                       .history = history_,
                       .journal = journal_,
                       .reporter = reporter_,
                       .spool = spool_,
                       .stash = stash_,
                       .settings_hash = settings_hash_for(layout_, header_),
                       .slots = slots,
                       .file_memory = MemoryBudget{options_.max_memory / 4},
                       .pixel_memory = MemoryBudget{options_.max_memory - options_.max_memory / 4 -
                                                    (plan_.needs().reads_labels() ? cache_bytes(options_) : 0)}};
    const auto stop = [&] { context.stop.request_stop(); };
    const std::stop_callback forward_stop{options_.stop, stop};
    const std::vector<Task> mixed = plan_.needs().mixes() ? outputs_.in_mixing_order() : std::vector<Task>{};
    Schedule schedule{mixed.empty() ? outputs_.tasks() : mixed, slots.size(), jobs};
    const std::stop_callback close_schedule{context.stop.get_token(), [&] { schedule.close(); }};
    Summary summary = plan_.expected();
    summary.jobs = jobs;
    std::mutex summary_mutex;
    const auto work = [&](int number) {
      Sink sink{output_.root(), workspace_, number};
      Worker worker{context, sink, number};
      for (bool has_work = true; has_work;) {
        const auto [tasks, input] = schedule.next();
        has_work = !tasks.empty();
        for (const Task& task : tasks)
          if (!context.stop.stop_requested()) worker.work(task, *input);
      }
      const std::scoped_lock lock{summary_mutex};
      worker.add_to(summary);
    };
    reporter_.expect(std::ssize(slots));
    run_workers(jobs, work, stop, [&] { reporter_.report_progress(); });
    reporter_.report_progress();

    summary.finished = !context.stop.stop_requested();
    summary.failed_inputs = reporter_.failed_inputs();
    summary.outputs = reporter_.progress();
    return summary;
  }

  // By input; an input's stale files follow its outputs.
  std::vector<JournalOffset> sorted_lines(std::span<const Record> stale) {
    std::vector<JournalOffset> lines;
    lines.reserve(outputs_.slots().size() + stale.size());
    outputs_.for_each_slot([&](const OutputId& id, const Slot& slot) {
      for (; !stale.empty() && stale.front().input < plan_.samples()[id.sample].name; stale = stale.subspan(1))
        lines.push_back(journal_.add(format_record(stale.front())));
      lines.push_back(slot.line);
    });
    for (const Record& record : stale) lines.push_back(journal_.add(format_record(record)));
    return lines;
  }

  const OutputLayout& layout_;
  const DatasetPlan& plan_;
  const OutputPaths& paths_;
  const RunOptions& options_;
  const Workspace* workspace_;
  Reporter& reporter_;
  OutputFolder output_;
  ManifestHeader header_;
  std::vector<OutputFolder::Entry> index_entries_;
  Journal journal_;
  History history_;
  InputsInOutput inputs_;
  RecordStash stash_;
  ShardOutputs outputs_;
  Spool spool_;
  OverwritePolicy policy_;
};

RunOptions with_machine_defaults(RunOptions options) {
  const GroupLimits limits = group_limits();
  if (options.jobs == 0) options.jobs = usable_cpus(limits);
  if (options.max_memory == 0) options.max_memory = usable_memory(limits) / 2;
  return options;
}

}  // namespace

Summary run(const Recipe& recipe, const Input& input, const std::filesystem::path& output,
            const RunOptions& options) try {
  const auto start = std::chrono::steady_clock::now();
  check_run_options(options);
  refuse_same_folder(input, output);
  refuse_archive_as_output(output);
  if (!input.others.empty()) refuse_forgotten_output(output);
  const RunOptions settled = with_machine_defaults(options);
  SharedScan shared_scan{output, options};
  const auto scan = [&](const SampleReader& reader, ScanNeeds needs, const ScanOptions& scan_options) {
    return shared_scan.load_or_scan(reader, needs, scan_options);
  };
  Dataset dataset = open_dataset(input, open_options(recipe, output, options.to));
  if (const auto& doubt = dataset.info.format_doubt; doubt && options.to.empty()) throw UsageError{*doubt};
  const OutputLayout layout{
      recipe,
      input,
      std::move(dataset),
      options.to,
      {options.shard, settled.jobs, options.max_pixels, options.stop, {cache_bytes(settled)}, scan}};
  const DatasetPlan& plan = layout.plan();
  if (plan.outputs().empty()) throw UsageError{"the recipe leaves no image to write: every tile is empty"};
  if (options.tar_size && !layout.has_tars())
    throw UsageError{Diagnostic{.message = "--tar-size has no effect, as this run writes no tars",
                                .hint = "Add --to webdataset, or remove --tar-size."}};
  require_room_for_outputs(plan, options.shard);
  const OutputPaths paths{layout};

  Reporter reporter{options};
  if (options.on_notice) std::ranges::for_each(plan.dataset().notices, options.on_notice);
  for (const auto& warnings : {plan.dataset().warnings, options.device.warnings()})
    for (const std::string& warning : warnings) reporter.warn(warning);

  const auto workspace = options.dry_run ? nullptr : std::make_unique<Workspace>(output, options.shard);
  if (workspace && !workspace->is_locked())
    reporter.warn(printable(output.native()) +
                  ": the file system has no locks, so augmill cannot detect a second run into this folder");
  Summary summary{.finished = true, .jobs = settled.jobs, .inputs = plan.expected().inputs};
  std::optional<FolderRun> folder_run;
  if (!options.scan_only) folder_run.emplace(layout, paths, workspace.get(), output, settled, reporter);
  if (workspace) shared_scan.store(*workspace);
  if (folder_run) summary = folder_run->complete();
  summary.seconds = std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
  return summary;
} catch (const Interrupted&) {
  return {};
}

}  // namespace augmill
