#include "batch/shared_scan.hpp"

#include <fmt/core.h>

#include <system_error>
#include <utility>

#include "batch/manifest_reader.hpp"
#include "util/files.hpp"
#include "util/hash.hpp"

namespace augmill {
namespace {

std::string scan_path() { return fmt::format("{}/scan", work_folder); }

// Of all that facts depend on besides the content of the files.
std::uint64_t scan_key(const SampleReader& reader, ScanNeeds needs) {
  const Input& input = reader.input;
  std::uint64_t key = hash_of(fmt::format("{} {} {} {} {} {} {} {} {} {}", version(), to_json(reader.recipe),
                                          reader.dataset.info.format, reader.max_pixels, reader.makes_objects_of_masks,
                                          input.labels_in_stored_frame, input.voc_zero_based, needs.labels,
                                          needs.content_hash, needs.duplicates));
  for (const Sample& sample : reader.dataset.samples) key = hash_of(name_of(sample.split), hash_of(sample.name, key));
  return key;
}

// A shard that has finished with the stored scan is being run again, probably because INPUT has changed.
bool has_finished_with_scan(OutputFolder& output, Shard shard) try {
  std::error_code error;
  const auto written = [&](const std::string& path) { return last_write_time(output.root() / path, error); };
  return written(manifest_name(shard)) >= written(scan_path()) && ManifestReader{output, shard}.header().records;
} catch (const UsageError&) {
  return false;
}

std::optional<std::vector<SampleFacts>> read_stored_facts(OutputFolder& output, std::uint64_t key) try {
  if (!output.open(scan_path())) return std::nullopt;
  Bytes bytes;
  read_file(output.root() / scan_path(), bytes);
  return decode_facts(bytes, key);
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace

SharedScan::SharedScan(std::filesystem::path output, const RunOptions& options)
    : output_(std::move(output)), shard_(options.shard), scan_only_(options.scan_only) {}

std::vector<SampleFacts> SharedScan::load_or_scan(const SampleReader& reader, ScanNeeds needs,
                                                  const ScanOptions& options) {
  if (!needs.any() || (shard_.count == 1 && !scan_only_)) return scan(reader, needs, options);
  const std::uint64_t key = scan_key(reader, needs);
  if (OutputFolder output{output_}; !scan_only_ && !has_finished_with_scan(output, shard_))
    if (auto stored = read_stored_facts(output, key);
        stored && is_scan_current(reader, needs, options, *stored, shard_))
      return std::move(*stored);
  std::vector<SampleFacts> facts = scan(reader, needs, options);
  unstored_ = encode_facts(facts, key);
  return facts;
}

void SharedScan::store(const Workspace& workspace) {
  if (unstored_.empty()) return;
  OutputFolder output{output_};
  StagedFile file{workspace, "scan", scan_path()};
  file.append(std::exchange(unstored_, {}));
  file.publish(output);
}

void SharedScan::remove(OutputFolder& output) { output.remove(scan_path()); }

}  // namespace augmill
