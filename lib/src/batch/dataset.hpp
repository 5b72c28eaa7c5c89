#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "augmill/run.hpp"
#include "codec/codec.hpp"
#include "recipe/sample_plan.hpp"
#include "util/bytes.hpp"

// What a run needs to know of its input. A Dataset reads and computes; only the run writes, so that every file is
// written atomically, recorded in the manifest, and kept inside OUTPUT. Paths in OUTPUT are relative, with "/".

namespace augmill {

struct Sample {
  std::string name;     // Relative to INPUT. It keys the draws and the shards.
  std::string file;     // Where to read it. A std::filesystem::path would double the memory of a large run.
  std::string output;   // Its place in OUTPUT, before "_augK" and any change of extension.
  bool augment = true;  // Otherwise it is copied byte for byte, as a validation image is.
};

struct OutputFile {
  std::string path;
  Bytes bytes;
};

// Objects by what became of them: "read", "dropped", "dropped_too_small" and so on. The manifest stores these names.
using ObjectCounts = std::map<std::string, std::int64_t>;

// One output image.
struct PlannedOutput {
  std::string output;
  int copy = -1;  // -1 for a kept original or a plain copy, whose SampledPlan is empty.
  SampledPlan sampled;
};

struct LabelOutput {
  std::vector<OutputFile> files;
  ObjectCounts objects;
  std::vector<std::string> warnings;  // The run reports each distinct one once, with a count and an example.
};

// The labels of one image.
class Labels {
 public:
  virtual ~Labels() = default;

  // Changes whenever what `follow` gives may.
  [[nodiscard]] virtual std::uint64_t hash() const = 0;

  // Throws InputError.
  [[nodiscard]] virtual LabelOutput follow(const PlannedOutput& variant) const = 0;
};

// An output that is in place at the end of a run, whether this run made it or an earlier one.
struct CompletedOutput {
  std::size_t item = 0;
  std::string output;
  int copy = -1;
  Shape input;                   // EXIF-oriented: with the recipe, enough to draw its Plan again.
  std::uint64_t input_hash = 0;  // Of the file's bytes.
};

// Writes one file of OUTPUT, whole or not at all, from the pieces that `produce` appends.
using Append = std::function<void(std::string_view piece)>;
using WriteFile = std::function<void(const std::string& path, const std::function<void(const Append&)>& produce)>;

// The const members are called from many threads at once.
class Dataset {
 public:
  virtual ~Dataset() = default;

  // Sorted by name, and the same in every shard.
  [[nodiscard]] virtual std::span<const Sample> items() const = 0;

  // Found while opening.
  [[nodiscard]] virtual std::vector<std::string> warnings() const = 0;

  // The label files that go with an output image, known before anything is written, to find clashes.
  [[nodiscard]] virtual std::vector<std::string> label_paths(std::size_t item, const std::string& output) const = 0;

  // The files that `labels` reads for an item, which the run must never replace.
  [[nodiscard]] virtual std::vector<std::filesystem::path> label_sources(std::size_t /*item*/) const { return {}; }

  // Null if there are none to carry. Throws InputError, naming the file and line.
  [[nodiscard]] virtual std::unique_ptr<Labels> labels(std::size_t item, const EncodedImage& source) const = 0;

  // The files that describe the whole output, such as data.yaml, which `finish` will write. One that holds a
  // shard's part has ".K-of-N" before its extension; every shard may write the others, with the same bytes.
  [[nodiscard]] virtual std::vector<std::string> index_paths() const = 0;

  // Writes those files for this shard's outputs, which are sorted by item and copy. Returns warnings.
  [[nodiscard]] virtual std::vector<std::string> finish(std::span<const CompletedOutput> outputs, int jobs,
                                                        const WriteFile& write) const = 0;
};

}  // namespace augmill
