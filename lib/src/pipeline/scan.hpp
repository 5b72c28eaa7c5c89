#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "augmill/diagnostic.hpp"
#include "image/appearance.hpp"
#include "pipeline/loaded_sample.hpp"

// The one pass over a whole dataset, for planning and for `inspect`.

namespace augmill {

// What a scan must find out. It reads no more of each file than that takes.
struct ScanNeeds {
  bool labels = false;        // The header and the labels of each image.
  bool content_hash = false;  // The hash of each image file.
  bool duplicates = false;    // The hashes of the files that may have the same bytes as one in another split.
  bool problems = false;      // Decodes all images and masks, checks the labels, and goes on after an error.
  bool thumbnails = false;    // Decodes all images. `problems` includes this.
  bool formats = false;       // The header of each image whose outputs' format depends on it.

  [[nodiscard]] bool any() const { return labels || content_hash || duplicates || problems || thumbnails || formats; }
};

// Classes have the names that OUTPUT gives them, and are sorted.
struct ImageOrTile {
  std::optional<Rect> tile;
  std::vector<std::string> classes;
  std::uint32_t records = 0;                            // The most annotations that an output of it can have.
  std::vector<std::pair<std::string, bool>> pasteable;  // Only for copy_paste: classes, and whether as a mere box.
};

// What a scan found out about one sample. It is plain data, so that shards can share it: a new member also goes in
// `members` of pipeline/stored_facts.cpp.
struct SampleFacts {
  std::int64_t file_size = 0;                // With `duplicates`.
  std::uint64_t head_hash = 0;               // With `duplicates`, if another split has a file of this size.
  std::optional<std::uint64_t> hash;         // Of the image file, if that was asked for and it can be read.
  std::optional<Size> size;                  // Of the EXIF-oriented image.
  OutputFormat format = OutputFormat::jpeg;  // With `formats`, if the header decides it.

  std::vector<std::pair<CategoryKey, std::int64_t>> counts;  // Of each class, as INPUT has it.
  std::vector<std::string> classes;                          // By their names in OUTPUT.
  std::vector<ImageOrTile> items;  // With `labels`. A sample that fails has one, which is empty.
  LabelContents contents;          // With `labels`.
  int empty_tiles = 0;             // Those that `keep_empty` skips.

  Thumbnail thumbnail;             // With `thumbnails`, if the image decodes.
  std::optional<Quality> quality;  // Likewise.

  std::vector<Diagnostic> diagnostics;  // Why the sample fails.
  std::vector<Diagnostic> problems;     // With `problems`: those that the sample shows by itself.
  std::vector<std::string> warnings;    // With `problems`: findings that may be intentional.
  std::vector<Box> boxes;               // With `problems`: one for each object, in fractions of the image.
  std::vector<std::pair<DiagnosticKind, Box>> places;  // With `problems`: some of those boxes, that problems are about.
};

struct ScanOptions {
  int jobs = 1;
  std::stop_token stop;
  std::function<void(std::int64_t done)> on_progress;  // On the caller's thread.
};

// A stop was requested before anything was written.
struct Interrupted {};

// Returns the facts of each sample, or none if nothing is needed. Throws Interrupted.
std::vector<SampleFacts> scan(const SampleReader& reader, ScanNeeds needs, const ScanOptions& options);

// Scans the samples of one shard again, and returns whether an earlier scan is still true of them.
bool is_scan_current(const SampleReader& reader, ScanNeeds needs, const ScanOptions& options,
                     std::span<const SampleFacts> earlier, Shard shard);

// Decodes images for their thumbnail and quality. One for each thread: it keeps its memory between images.
class ImageMeasurer {
 public:
  // Throws InputError if the image is damaged.
  void measure(const InputImage& image, SampleFacts& facts);

 private:
  void measure_eight_bits(const EncodedImage& header, SampleFacts& facts);

  Decoder decoder_;
  PixelBuffer buffer_;
};

// What `ScanNeeds::problems` finds in the labels, masks and pairs of a sample.
void check_sample(const SampleReader& reader, const LoadedSample& loaded, SampleFacts& facts);

// The name under which `check_sample` counts a class. A class without a name has its id.
std::string counted_name(const Category& category);

// Facts as bytes that only this release reads. `key` stands for all that they depend on besides the files.
// Decoding returns nothing if the bytes are damaged or have another key.
Bytes encode_facts(std::span<const SampleFacts> facts, std::uint64_t key);
std::optional<std::vector<SampleFacts>> decode_facts(ByteView bytes, std::uint64_t key);

}  // namespace augmill
