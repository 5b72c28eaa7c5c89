#include "batch/history.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "batch/manifest_reader.hpp"
#include "pipeline/shards.hpp"

namespace augmill {

History::History(OutputFolder& output, const Header& header, bool overwrite, Journal& journal, Reporter& reporter) {
  const Shard own = header.shard;
  const bool is_whole = own.count == 1;
  const std::vector<Shard> found = manifests_in(output);
  const bool has_begun = std::ranges::find(found, own) != found.end();
  const auto claim = [&](const Record& record, std::string_view line) {
    const JournalOffset place = journal.add(line);
    for (const std::string& path : claimed_paths(record)) claims_.push_back({hash_of(path), place});
  };

  for (const Shard shard : found) {
    if (is_whole && shard != own) superseded_.push_back(shard);
    std::optional<ManifestReader> reader;
    try {
      reader.emplace(output, shard);
    } catch (const UsageError& error) {
      if (overwrite) continue;
      throw UsageError{fmt::format("{}\n  give --overwrite to replace it, or use another folder", error.what())};
    }
    const Header& earlier = reader->header();
    indexes_.insert(indexes_.end(), earlier.indexes.begin(), earlier.indexes.end());
    if (shard.count == own.count && shard != own) continue;  // It shares no input with this one.

    // A shard that has begun has already been allowed to replace what other splits made.
    const bool answers_for_it = is_whole || shard == own;
    if (!overwrite && (answers_for_it || !has_begun) && !same_recipe(earlier.recipe, header.recipe))
      throw UsageError{
          fmt::format("{}: was made with a different recipe, seed or number of copies\n  give --overwrite "
                      "to replace its images, or use another folder",
                      output.shown(""))};

    for (const std::string& path : earlier.indexes) {
      const Record index{.output = path, .status = Status::stale};
      if (answers_for_it) claim(index, format_record(index));
    }
    while (const auto record = reader->next())
      if (record->status != Status::failed && (answers_for_it || is_in_shard(record->input, own)))
        claim(*record, reader->line());
    if (!reader->damage().empty()) reporter.warn(reader->damage() + ", and is ignored");
  }
  journal.flush();
  std::ranges::sort(claims_, {}, [](const RecordedFile& one) { return std::pair{one.path_hash, one.line.offset}; });
}

std::span<const RecordedFile> History::claims(const std::string& path) const {
  const auto [first, end] = std::ranges::equal_range(claims_, hash_of(path), {}, &RecordedFile::path_hash);
  return {first, end};
}

bool History::owns(const std::string& path) const {
  return !claims(path).empty() || std::ranges::find(indexes_, path) != indexes_.end();
}

}  // namespace augmill
