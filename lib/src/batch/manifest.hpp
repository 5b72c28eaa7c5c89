#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/annotations.hpp"
#include "augmill/run.hpp"
#include "augmill/version.hpp"
#include "storage/tar_writer.hpp"

// The text of a manifest, as docs/manifest.md gives it: a ManifestHeader, then a Record on each line. No files here.
// The parsers take any bytes, and throw only InputError. Every path that they return stays inside OUTPUT.

namespace augmill {

inline constexpr int manifest_version = 1;

struct ManifestHeader {
  std::string program{version()};
  std::string recipe;  // JSON on one line.
  std::string device = "cpu";
  int renderer = 1;  // Its revision.
  Shard shard;
  std::uint64_t listing_hash = 0;  // Of the names of all inputs, in every shard.
  std::vector<std::string> indexes;
  std::map<std::string, std::uint64_t> index_hashes;  // Once they are written. Releases before 2.0 stored none.

  int tar_size = 0;  // 0 unless the outputs are in tars.

  // Only if labels can change the pixels: how they were read, and `--to`. Paths start from INPUT, and `path` is empty.
  std::optional<Input> labels;
  std::string to;

  std::optional<std::int64_t> records;  // Only a finished manifest knows how many follow.
};

enum class Status : std::uint8_t { ok, failed, stale };

struct StoredFile {
  std::string path;
  std::uint64_t hash = 0;
};

struct Record {
  std::string input, output;
  int copy = -1;
  Status status = Status::ok;
  std::string error;              // Why it failed, or why a stale file was not deleted.
  std::uint64_t output_hash = 0;  // Also of a stale file, as augmill wrote it; 0 if that is not known.
  std::optional<TarRange> tar;    // Where its files are, if they are members of a tar.
  int fields = 0;                 // With `tar`: how many members and JSON values it has that are not empty.
  std::string split;              // Empty in the manifests of 1.0.0.

  // The rest is for `ok` alone.
  Size size;
  Shape input_shape;
  std::uint64_t input_hash = 0;
  std::uint64_t settings_hash = 0;  // Of all else that decides the output: the recipe, the labels, the device.
  std::vector<StoredFile> label_files;
  ObjectCounts objects;
  std::optional<Rect> tile;
  std::vector<StoredFile> sources;            // The other inputs that are mixed into it.
  ObjectCounts classes;                       // Only where the summary shows them.
  std::vector<std::string> warnings, losses;  // Of its labels, and of its image. A run that skips it repeats them.
};

// Lines end in "\n", coming and going.
std::string format_header(const ManifestHeader& header);
std::string format_record(const Record& record, std::span<const SampledStep> steps = {});
ManifestHeader parse_header(std::string_view line);
Record parse_record(std::string_view line);

// Parses only `output`, `tar` and `fields`, in a fraction of the time.
Record parse_tar_place(std::string_view line);

// The line of a record whose sample has moved.
std::string with_tar_range(std::string line, const TarRange& range);

// As JSON: a number, or a list of them.
std::string format_value(const SampledValue& value);

// The files that a record says augmill wrote. The image stands for all the members of a sample in a tar.
std::vector<StoredFile> claimed_files(const Record& record);

// A recipe as a ManifestHeader holds it.
std::string recipe_line(const Recipe& recipe);

// "manifest.jsonl" or "manifest.2-of-8.jsonl", and back.
std::string manifest_name(Shard shard);
std::optional<Shard> manifest_shard(std::string_view name);

// Whether an output may have this path: it is inside OUTPUT, and not one of the run's own files.
bool is_output_path(std::string_view path);

}  // namespace augmill
