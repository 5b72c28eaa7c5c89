#include "batch/stale_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "dataset/indexes.hpp"
#include "dataset/names.hpp"
#include "dataset/webdataset/tar_names.hpp"
#include "util/hash.hpp"
#include "util/string_escape.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

struct StaleFile {
  Record record;
  // After a killed run, several records list a file, and it may have the bytes of any. Empty if none gives a hash.
  std::vector<std::uint64_t> written_hashes;
  std::vector<TarRange> ranges;  // The same for a sample in a tar.
};

// What this run tried to make, and could not.
struct FailedOutputs {
  std::set<std::string_view> inputs;
  std::set<std::uint64_t> paths;
};

FailedOutputs find_failed(const StaleFiles& run) {
  FailedOutputs failed;
  run.outputs.for_each_slot([&](const OutputId& id, const Slot& slot) {
    if (slot.outcome != Outcome::failed) return;
    failed.inputs.insert(run.layout.plan().samples()[id.sample].name);
    for (const std::string& path : run.layout.paths(id)) failed.paths.insert(hash_of(path));
  });
  return failed;
}

// Where the file system ignores case, cat/a.jpg of this run is the same file as Cat/a.jpg of the last.
void forget_renamed_by_case(const StaleFiles& run, std::vector<StaleFile>& stale) {
  if (stale.empty() ||
      run.output.inspect("MANIFEST" + shard_tag(run.layout.shard()) + ".jsonl") == OutputFolder::Entry::none)
    return;
  std::set<std::uint64_t> wanted;
  for (const OutputRange& range : run.layout.plan().outputs())
    for (int offset = 0; offset < range.size(); ++offset)
      for (const std::string& path : run.layout.paths(range.id(offset))) wanted.insert(hash_of(case_fold(path)));
  std::erase_if(stale, [&](const StaleFile& file) {
    const std::string& path = file.record.output;
    return !run.paths.contains(hash_of(path)) && wanted.contains(hash_of(case_fold(path)));
  });
}

std::vector<StaleFile> find_stale(const StaleFiles& run, const FailedOutputs& failed, bool in_tars) {
  std::vector<StaleFile> stale;
  for (const RecordedFile& claim : run.history.claims()) {
    if (run.paths.contains(claim.path_hash) && !failed.paths.contains(claim.path_hash)) continue;
    const Record record = parse_record(run.journal.line(claim.line));
    if (record.tar.has_value() != in_tars) continue;
    for (const StoredFile& file : claimed_files(record)) {
      if (hash_of(file.path) != claim.path_hash) continue;
      // `merge` will write an index of which this shard writes a part.
      if (record.input.empty() && run.paths.contains(hash_of(shard_path(file.path, run.layout.shard())))) continue;
      if (stale.empty() || stale.back().record.output != file.path)
        stale.push_back({{.input = record.input,
                          .output = file.path,
                          .copy = record.copy,
                          .status = Status::stale,
                          .fields = record.fields,
                          .split = record.split}});
      if (record.tar) stale.back().ranges.push_back(*record.tar);
      if (file.hash != 0) stale.back().written_hashes.push_back(file.hash);
    }
  }
  forget_renamed_by_case(run, stale);
  std::ranges::sort(stale, {}, [](const StaleFile& file) {
    return std::tie(file.record.input, file.record.copy, file.record.output);
  });
  return stale;
}

// Gives the record the hash that the file was written with. Returns whether the file still has it.
bool is_unedited(StaleFile& file, OutputFolder& output) {
  if (file.written_hashes.empty()) return false;
  const auto found = std::ranges::find(file.written_hashes, output.hash(file.record.output).value_or(0));
  const bool matches = found != file.written_hashes.end();
  file.record.output_hash = matches ? *found : file.written_hashes.back();
  return matches;
}

// An input that fails may be mended, and a failure may also be why others seem gone. Their outputs cannot be made
// again.
bool must_wait_for_input(const DatasetPlan& plan, const FailedOutputs& failed, const std::string& input) {
  if (input.empty()) return false;
  return plan.has_input(input) ? failed.inputs.contains(input) : !failed.inputs.empty();
}

void warn_of_kept(const StaleFiles& run, const std::vector<std::string>& kept) {
  if (kept.empty()) return;
  const bool was_asked = run.options.prune == false;
  run.reporter.warn(to_string(
      {.message = fmt::format("{}{} no longer made by this run; such stale files are kept {}", printable(kept.front()),
                              kept.size() == 1 ? " is" : fmt::format(" and {} more are", kept.size() - 1),
                              was_asked ? "because of --no-prune" : "until INPUT is read without a failure"),
       .hint = run.layout.plan().recipe().split
                   ? "Images may have moved to another split, in which case their stale outputs are a leak."
                   : ""}));
}

}  // namespace

std::vector<Record> StaleFiles::prune_samples(Summary& summary) const {
  const FailedOutputs failed = find_failed(*this);
  std::vector<Record> left;
  std::vector<std::string> kept;
  Bytes members;
  for (StaleFile& sample : find_stale(*this, failed, /*in_tars=*/true)) {
    Record& record = sample.record;
    const auto range =
        std::ranges::find_if(sample.ranges, [&](const TarRange& one) { return output.read(one, members); });
    if (range == sample.ranges.end()) continue;
    // Readers would join it with the new sample of the same key, whose image is in another format.
    const std::uint64_t json = hash_of(fmt::format("{}.json", without_extension(record.output)));
    const bool is_replaced = paths.contains(json) && !failed.paths.contains(json);
    if (is_replaced || (options.prune.value_or(true) && !must_wait_for_input(layout.plan(), failed, record.input))) {
      ++summary.pruned;
      reporter.detail(printable(record.output) + (options.dry_run ? ": would be deleted" : ": deleted"));
      continue;
    }
    record.tar = *range;
    kept.push_back(record.output);
    reporter.detail(printable(record.output) + ": stale");
    left.push_back(std::move(record));
  }
  summary.stale += std::ssize(left);
  warn_of_kept(*this, kept);
  return left;
}

std::vector<Record> StaleFiles::prune_files(const std::set<std::string>& tars, Summary& summary) const {
  const FailedOutputs failed = find_failed(*this);
  std::vector<Record> left;
  std::vector<std::string> kept;
  for (StaleFile& file : find_stale(*this, failed, /*in_tars=*/false)) {
    Record& record = file.record;
    const bool is_left_to_merge = layout.has_tars() && layout.shard().count > 1 && is_whole_tar_file(record.output);
    if (is_left_to_merge || tars.contains(record.output)) continue;
    // Its samples are in the new tars, or have been counted as deleted.
    const bool is_repacked = layout.has_tars() && has_extension(record.output, ".tar");
    const OutputFolder::Entry entry = output.inspect(record.output);
    if (inputs.contains(record.output, entry)) continue;
    const bool may_delete =
        is_repacked || (options.prune.value_or(true) && !must_wait_for_input(layout.plan(), failed, record.input));
    // A run may have been killed after it deleted the file, and before it removed the empty folder.
    if (entry == OutputFolder::Entry::none && may_delete && !options.dry_run) output.remove(record.output);
    if (entry != OutputFolder::Entry::file) continue;

    if (is_unedited(file, output) && may_delete) {
      if (!options.dry_run) output.remove(record.output);
      if (!is_repacked) ++summary.pruned;
      reporter.detail(printable(record.output) + (options.dry_run ? ": would be deleted" : ": deleted"));
      continue;
    }
    if (may_delete) {
      record.error = file.written_hashes.empty()
                         ? "the file is no longer made, but an earlier release recorded no hash to show whether it was "
                           "edited; delete it, or move it out of OUTPUT"
                         : edited_stale_file;
      ++summary.edited;
      reporter.fail({(output.root() / record.output).native(), record.error});
    } else {
      kept.push_back(record.output);
      reporter.detail(printable(record.output) + ": stale");
    }
    left.push_back(std::move(record));
  }
  summary.stale += std::ssize(left);
  warn_of_kept(*this, kept);
  return left;
}

}  // namespace augmill
