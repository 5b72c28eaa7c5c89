#include "augmill/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "batch/journal.hpp"
#include "batch/manifest_reader.hpp"
#include "batch/shared_scan.hpp"
#include "batch/stale_files.hpp"
#include "batch/tar_packer.hpp"
#include "dataset/indexes.hpp"
#include "dataset/webdataset/tar_names.hpp"
#include "recipe/migrate.hpp"
#include "util/machine.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

// The shards to join, in order: all of one split, or else the whole run that is there already.
std::vector<Shard> complete_split(const OutputFolder& output) {
  std::vector<Shard> shards = manifests_in(output);
  if (shards.empty()) throw output.refusal("", "the folder has no manifest, so there is nothing to merge");
  if (shards.size() > 1) std::erase(shards, Shard{});

  std::ranges::sort(shards, {}, &Shard::index);
  const int count = shards.front().count;
  for (const Shard shard : shards)
    if (shard.count != count)
      throw output.refusal(
          "",
          fmt::format("the folder has shards from a run in {} parts and from a run in {} parts", count, shard.count),
          "When one of the runs has finished, delete the manifests of the other.");
  if (std::ssize(shards) == count) return shards;

  int missing = 0;
  while (missing < std::ssize(shards) && shards[static_cast<std::size_t>(missing)].index == missing) ++missing;
  throw output.refusal(
      "", fmt::format("shard {}/{} is missing ({} of {} are present)", missing, count, shards.size(), count),
      "Run that shard, or finish the run without --shard.");
}

UsageError refusal_of(const OutputFolder& output, Shard shard, std::string_view why, std::string hint) {
  const std::string what = shard.count == 1 ? "the run" : fmt::format("shard {}/{}", shard.index, shard.count);
  return output.refusal("", fmt::format("{} {}", what, why), std::move(hint));
}

// The index files of all the shards.
struct Indexes {
  std::set<std::string> parts;   // One shard's each, and gone after the merge.
  std::set<std::string> joined;  // Made of the parts.
  std::set<std::string> common;  // Written whole by the shards.

  void add(const ManifestHeader& header) {
    const std::string tag = shard_tag(header.shard);
    for (std::string path : header.indexes) {
      const std::size_t at = tag.empty() ? std::string::npos : path.rfind(tag + '.');
      (at == std::string::npos ? common : parts).insert(path);
      if (at != std::string::npos && !path.ends_with(".tar")) joined.insert(path.erase(at, tag.size()));
    }
  }
};

// The header of the whole run, if the shards agree on one.
ManifestHeader joint_header(OutputFolder& output, std::span<const Shard> shards, Indexes& indexes) {
  ManifestHeader whole = ManifestReader{output, shards.front()}.header();
  for (const Shard shard : shards) {
    const ManifestHeader header = ManifestReader{output, shard}.header();
    const auto require = [&](bool holds, std::string_view why, const char* hint = "") {
      if (!holds) throw refusal_of(output, shard, why, hint);
    };
    require(header.records.has_value(), "is unfinished", "Run it again.");
    require(same_recipe(header.recipe, whole.recipe), "has a different recipe, seed or number of copies than shard 0");
    require(header.listing_hash == whole.listing_hash, "saw different inputs than shard 0",
            "Run all the shards again.");
    require(header.program == whole.program && header.renderer == whole.renderer,
            "was made by a different version of augmill than shard 0");
    require(header.device == whole.device, "was made on a different kind of device than shard 0");
    require(header.tar_size == whole.tar_size, "was made with a different --to or --tar-size than shard 0");
    indexes.add(header);
    whole.index_hashes.insert(header.index_hashes.begin(), header.index_hashes.end());
  }
  std::set<std::string> all = indexes.common;
  all.insert(indexes.joined.begin(), indexes.joined.end());
  whole.indexes = {all.begin(), all.end()};
  std::erase_if(whole.index_hashes, [&](const auto& entry) { return !indexes.common.contains(entry.first); });
  whole.shard = {};
  return whole;
}

void refuse_if_there(OutputFolder& output, const std::string& path) {
  if (output.inspect(path) != OutputFolder::Entry::none)
    throw output.refusal(path, "the file already exists, and augmill did not write it",
                         "Give --overwrite to replace it.");
}

void refuse_foreign_indexes(OutputFolder& output, const Indexes& indexes) {
  const bool was_whole = output.inspect(manifest_name({})) != OutputFolder::Entry::none;
  const auto owned = was_whole ? ManifestReader{output, {}}.header().indexes : std::vector<std::string>{};
  for (const std::string& path : indexes.joined)
    if (std::ranges::find(owned, path) == owned.end()) refuse_if_there(output, path);
}

// The tars and the _info.json of the whole run that is there, and the hashes that each may have after a killed run.
using EarlierTars = std::multimap<std::string, std::uint64_t>;

EarlierTars find_earlier_tars(OutputFolder& output) {
  if (output.inspect(manifest_name({})) == OutputFolder::Entry::none) return {};
  ManifestReader reader{output, {}};
  EarlierTars tars{reader.header().index_hashes.begin(), reader.header().index_hashes.end()};
  while (const auto record = reader.next())
    if (record->input.empty()) tars.emplace(record->output, record->output_hash);
  std::erase_if(tars, [](const auto& tar) { return !is_whole_tar_file(tar.first); });
  return tars;
}

struct InputLine {
  std::string input;
  JournalOffset place;
};

// The records of all the shards.
struct Records {
  std::vector<InputLine> lines;
  std::map<Split, std::int64_t> samples_in_tars;
};

void take_records(OutputFolder& output, Shard shard, Journal& journal, Records& all, Merged& merged) {
  ManifestReader reader{output, shard};
  std::int64_t records = 0;
  for (; const auto record = reader.next(); ++records) {
    all.lines.push_back({record->input, journal.add(reader.line())});
    if (record->tar) ++all.samples_in_tars[split_of_member(record->output).value()];
    const bool is_new_failure =
        record->status == Status::failed && (merged.failures.empty() || merged.failures.back().input != record->input);
    if (is_new_failure) merged.failures.push_back({record->input, record->error});
    if (record->status == Status::stale && !record->error.empty() &&
        output.inspect(record->output) != OutputFolder::Entry::none)
      merged.failures.push_back({(output.root() / record->output).native(), record->error});
    if (record->status != Status::ok) continue;
    ++merged.outputs;
    for (const StoredFile& file : record->tar ? std::vector<StoredFile>{{record->tar->path}} : claimed_files(*record))
      if (output.inspect(file.path) != OutputFolder::Entry::file)
        throw refusal_of(output, shard, fmt::format("has lost {}", printable(file.path)), "Run it again.");
  }
  if (records != reader.header().records) throw refusal_of(output, shard, "has a damaged manifest", "Run it again.");
}

// Writes the tars of the whole run from those of the shards, which stay until the merge is finished.
void merge_tars(const Workspace& workspace, OutputFolder& output, Journal& journal, std::vector<JournalOffset>& lines,
                const EarlierTars& earlier, Merged& merged) {
  Spool spool{output.root(), {}};
  TarPacker{journal, output, lines, usable_cpus(group_limits())}.pack(workspace, spool, {});
  std::vector<JournalOffset> edited;
  for (auto tar = earlier.begin(); tar != earlier.end(); tar = earlier.upper_bound(tar->first)) {
    const std::string& path = tar->first;
    const auto hash = journal.header().index_hashes.contains(path) ? std::nullopt : output.hash(path);
    if (!hash) continue;
    if (std::any_of(tar, earlier.upper_bound(path), [&](const auto& one) { return one.second == *hash; })) {
      output.remove(path);
      continue;
    }
    const Record record{
        .output = path, .status = Status::stale, .error = edited_stale_file, .output_hash = tar->second};
    merged.failures.push_back({(output.root() / path).native(), record.error});
    edited.push_back(journal.add(format_record(record)));
  }
  lines.insert(lines.begin(), edited.begin(), edited.end());
}

// For when the whole run's manifest is finished.
void delete_shards(const Workspace& workspace, OutputFolder& output) {
  const StagedFile mark{workspace, Workspace::merge_mark, work_folder};
  for (const Shard shard : manifests_in(output)) {
    if (shard.count == 1) continue;
    Indexes indexes;
    indexes.add(ManifestReader{output, shard}.header());
    for (const std::string& part : indexes.parts) output.remove(part);
    output.remove(manifest_name(shard));
  }
  SharedScan::remove(output);
  Spool::remove(output, {});
}

}  // namespace

Merged merge_shards(const std::filesystem::path& folder, const MergeOptions& options) {
  OutputFolder output{folder};
  if (output.descriptor() < 0) throw output.refusal("", "there is no such folder");
  const Workspace workspace{folder, Shard{}};
  if (workspace.follows_killed_merge()) delete_shards(workspace, output);
  const std::vector<Shard> shards = complete_split(output);
  Indexes indexes;
  Journal journal{&workspace, output, joint_header(output, shards, indexes)};
  if (!options.overwrite) refuse_foreign_indexes(output, indexes);

  Merged merged;
  Records records;
  for (const Shard shard : shards) take_records(output, shard, journal, records, merged);
  std::ranges::sort(merged.failures, {}, &Failure::input);
  if (shards.size() == 1) return merged;
  merged.shards = shards.front().count;

  const int tar_size = journal.header().tar_size;
  const EarlierTars earlier = tar_size > 0 ? find_earlier_tars(output) : EarlierTars{};
  for (const auto& [path, hash] : earlier)
    journal.add(format_record({.output = path, .status = Status::stale, .output_hash = hash}));
  if (tar_size > 0 && !options.overwrite)
    for (const std::string& path : tar_files(records.samples_in_tars, tar_size, {}))
      if (!earlier.contains(path)) refuse_if_there(output, path);

  journal.publish();  // It claims the joined indexes before they are there, as a run does.
  std::erase_if(indexes.parts, [](const std::string& path) { return path.ends_with(".tar"); });
  merge_indexes(folder, std::vector<std::string>{indexes.parts.begin(), indexes.parts.end()}, merged.shards,
                [&](const std::string& path, const auto& produce) { journal.write_index(path, produce); });

  // An input's lines are all in one shard, and in order there.
  std::vector<InputLine>& lines = records.lines;
  std::ranges::sort(lines, {}, [](const InputLine& line) { return std::tie(line.input, line.place.offset); });
  std::vector<JournalOffset> places(lines.size());
  std::ranges::transform(lines, places.begin(), &InputLine::place);
  if (tar_size > 0) merge_tars(workspace, output, journal, places, earlier, merged);
  journal.finish(places);
  delete_shards(workspace, output);
  return merged;
}

}  // namespace augmill
