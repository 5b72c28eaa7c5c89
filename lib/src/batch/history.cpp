#include "batch/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "dataset/indexes.hpp"
#include "dataset/names.hpp"
#include "dataset/webdataset/tar_names.hpp"
#include "recipe/migrate.hpp"
#include "storage/shards.hpp"
#include "util/hash.hpp"
#include "util/string_escape.hpp"

namespace augmill {

void EarlierInputs::add(const Record& record) {
  if (record.input.empty()) return;  // It is an index.
  const bool is_present = plan_.has_input(record.input);
  if (record.status != Status::stale) {
    if (example_.empty()) example_ = record.input;
    shares_input_ |= is_present;
    // A sample in a tar has a .json even without labels.
    const std::size_t unlabelled_files = record.tar && record.objects.empty() ? 1 : 0;
    if (labels_.empty() && record.label_files.size() > unlabelled_files) labels_ = record.label_files.front().path;
  }
  if (is_present) {
    if (const std::uint64_t name = hash_of(record.input); present_.empty() || present_.back() != name)
      present_.push_back(name);
  } else if (record.status != Status::failed && !gone_.contains(record.input) &&
             output_.inspect(record.tar ? record.tar->path : record.output) == OutputFolder::Entry::file) {
    gone_.emplace(record.input, GoneInput{record.input_hash, record.split});
  }
}

void EarlierInputs::add_indexes(std::span<const std::string> paths) {
  for (const std::string& path : paths)
    if ((has_extension(path, ".json") || has_extension(path, ".csv")) && !plan_.dataset().carried.contains(path) &&
        path != tar_info_name)
      labels_ = path;
}

// Labels that are gone from INPUT could not be made again either.
void EarlierInputs::require_labels() const {
  const DatasetInfo& info = plan_.dataset().info;
  if (labels_.empty() || info.kind != LabelKind::none || info.has_index || !info.pairs.empty() ||
      plan_.input().format == "none")
    return;
  throw output_.refusal("", fmt::format("OUTPUT has labels, such as {}, but INPUT now has none", printable(labels_)),
                        "Check INPUT. To replace OUTPUT with images without labels, give --labels none.");
}

void EarlierInputs::require_same_dataset() {
  if (shares_input_ || example_.empty()) return;
  // Images get longer names when their dataset is joined to another.
  if (const std::size_t gone = gone_.size(); !plan_.dataset().parts.empty()) {
    forget_moved();
    if (gone_.size() < gone) return;
  }
  throw output_.refusal(
      "",
      fmt::format("OUTPUT holds another dataset: INPUT has none of the images in its manifest, such as {}",
                  printable(example_)),
      "Check INPUT, or use another folder. To replace that dataset, give --overwrite.");
}

void EarlierInputs::require_few_gone() {
  std::ranges::sort(present_);
  present_.erase(std::ranges::unique(present_).begin(), present_.end());
  const std::size_t all = present_.size() + gone_.size();
  const auto are_few = [&] { return gone_.size() <= std::max<std::size_t>(10, all / 10); };
  if (!are_few()) forget_moved();
  if (are_few()) return;
  throw output_.refusal("",
                        fmt::format("{} of the {} inputs of the last run are gone from INPUT, such as {}, and their "
                                    "outputs could not be made again",
                                    gone_.size(), all, printable(gone_.begin()->first)),
                        "Check INPUT. Then give --prune to delete those outputs, or --no-prune to keep them.");
}

// A split that is not mounted or was not unpacked may be small. A recipe's own splits are no folders of INPUT.
void EarlierInputs::require_same_splits() {
  if (gone_.empty() || plan_.recipe().split) return;
  std::set<std::string_view> splits{""};  // The manifests of 1.0.0 give no split.
  for (const Sample& sample : plan_.samples()) splits.insert(name_of(sample.split));
  const auto has_lost_split = [&](const auto& entry) { return !splits.contains(entry.second.split); };
  if (std::ranges::any_of(gone_, has_lost_split)) forget_moved();
  const auto lost = std::ranges::find_if(gone_, has_lost_split);
  if (lost == gone_.end()) return;
  throw output_.refusal("",
                        fmt::format("the split {} is gone from INPUT, with images such as {}, and its outputs could "
                                    "not be made again",
                                    printable(lost->second.split), printable(lost->first)),
                        "Check INPUT. Then give --prune to delete those outputs, or --no-prune to keep them.");
}

// An image that now lies in another folder, as in another split, is not gone.
void EarlierInputs::forget_moved() {
  std::set<std::string> gone_names;
  for (const auto& [input, gone] : gone_) gone_names.emplace(base_name(input));
  std::set<std::uint64_t> arrived;
  for (const Sample& sample : plan_.samples())
    if (gone_names.contains(std::string{base_name(sample.name)}) &&
        !std::ranges::binary_search(present_, hash_of(sample.name)))
      if (const auto hash = image_file_hash(sample)) arrived.insert(*hash);
  std::erase_if(gone_, [&](const auto& entry) { return arrived.contains(entry.second.hash); });
}

History::History(OutputFolder& output, const ManifestHeader& header, const DatasetPlan& plan, const RunOptions& options,
                 Journal& journal, Reporter& reporter) {
  const Shard own = header.shard;
  const bool is_whole = own.count == 1;
  const std::vector<Shard> found = manifests_in(output);
  const bool has_begun = std::ranges::find(found, own) != found.end();
  EarlierInputs inputs{plan, output};
  for (const Shard shard : found) {
    if (is_whole && shard != own) superseded_.push_back(shard);
    std::optional<ManifestReader> reader;
    try {
      reader.emplace(output, shard);
    } catch (const UsageError& error) {
      if (options.overwrite) continue;
      Diagnostic refusal = error.diagnostic();
      refusal.hint = "Give --overwrite to replace it, or use another folder.";
      throw UsageError{refusal};
    }
    const ManifestHeader& earlier = reader->header();
    indexes_.insert(indexes_.end(), earlier.indexes.begin(), earlier.indexes.end());
    inputs.add_indexes(earlier.indexes);
    was_interrupted_ |= !earlier.records;
    if (shard.count == own.count && shard != own) {
      // It has no output of this shard, and only tells which dataset is there.
      for (std::optional<Record> record; !inputs.shares_input() && (record = reader->next());) inputs.add(*record);
      continue;
    }

    // A shard that has begun has already been allowed to replace what other splits made.
    const bool answers_for_it = is_whole || shard == own;
    if (!options.overwrite && (answers_for_it || !has_begun) && !same_recipe(earlier.recipe, header.recipe))
      throw output.refusal("", "OUTPUT was made with a different recipe, seed or number of copies",
                           "Give --overwrite to replace its images, or use another folder.");

    // An index has no input, so the indexes of a whole run fall to the shard of the empty name.
    if (answers_for_it || (shard.count == 1 && is_in_shard("", own))) claim_indexes(output, earlier, journal);
    while (const auto record = reader->next()) {
      inputs.add(*record);
      if (record->status != Status::failed && (answers_for_it || is_in_shard(record->input, own)))
        claim(*record, reader->line(), journal);
    }
    if (!reader->damage().empty()) reporter.warn(reader->damage() + ", and is ignored");
  }
  if (!options.overwrite) inputs.require_same_dataset();
  if (!options.overwrite && !options.prune.has_value()) inputs.require_labels();
  if (!options.prune.has_value()) inputs.require_few_gone();
  if (!options.prune.has_value() && inputs.shares_input()) inputs.require_same_splits();
  journal.flush();
  std::ranges::sort(claims_, {}, [](const RecordedFile& one) { return std::pair{one.path_hash, one.line.offset}; });
}

void History::claim(const Record& record, std::string_view line, Journal& journal) {
  const JournalOffset place = journal.add(line);
  for (const StoredFile& file : claimed_files(record)) claims_.push_back({hash_of(file.path), place, file.hash});
}

void History::claim_indexes(OutputFolder& output, const ManifestHeader& earlier, Journal& journal) {
  for (const std::string& path : earlier.indexes) {
    Record index{.output = path, .status = Status::stale};
    if (const auto hash = earlier.index_hashes.find(path); hash != earlier.index_hashes.end())
      index.output_hash = hash->second;
    else if (earlier.records && earlier.shard.count > 1 && without_extension(path).ends_with(shard_tag(earlier.shard)))
      index.output_hash = output.hash(path).value_or(0);  // A shard's part is only there to be merged and deleted.
    claim(index, format_record(index), journal);
  }
}

std::span<const RecordedFile> History::claims(const std::string& path) const {
  const auto [first, end] = std::ranges::equal_range(claims_, hash_of(path), {}, &RecordedFile::path_hash);
  return {first, end};
}

bool History::has_changed(OutputFolder& output, const std::string& path) {
  const auto own = std::ranges::equal_range(claims_, hash_of(path), {}, &RecordedFile::path_hash);
  if (std::ranges::count(own, 0U, &RecordedFile::hash) == std::ssize(own)) return false;
  const auto found = output.hash(path);
  for (RecordedFile& claim : own) claim.is_intact = claim.hash == found;
  return found && std::ranges::none_of(own, &RecordedFile::is_intact);
}

bool History::is_intact(const StoredFile& file) const {
  return std::ranges::any_of(claims(file.path),
                             [&](const RecordedFile& claim) { return claim.is_intact && claim.hash == file.hash; });
}

bool History::owns(const std::string& path) const {
  return !claims(path).empty() || std::ranges::find(indexes_, path) != indexes_.end();
}

}  // namespace augmill
