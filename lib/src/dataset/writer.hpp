#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/dataset.hpp"

// The writing side of a label format. A Writer only makes text; the run writes it, so that every file is written
// atomically, recorded in the manifest, and kept inside OUTPUT. Paths in OUTPUT are relative, with "/".

namespace augmill {

struct WriteRequest {
  const DatasetInfo& info;  // With the categories of OUTPUT. It outlives the Writer.
  std::string_view format;  // The name that the Writer was asked for by.
  Shard shard;
  bool converts = false;         // The user chose the format, so objects take its shape and do not keep their own.
  bool changes_classes = false;  // The categories are not those of INPUT.
};

// One output image, as labels refer to it.
struct OutputImage {
  const Sample& sample;
  std::string path;
  Shape shape;
  // Both count from 0 over all shards, as if every output and record were written: so no id that is made of them
  // depends on what became of another output.
  std::int64_t index = 0, first_record = 0;
};

// Writes one file of OUTPUT, whole or not at all, from the pieces that `produce` appends.
using Append = std::function<void(std::string_view piece)>;
using WriteFile = std::function<void(const std::string& path, const std::function<void(const Append&)>& produce)>;

// The outputs of this shard that are in place at the end of a run, whether it or an earlier one made them.
class CompletedOutputs {
 public:
  using Filter = std::function<bool(const Sample&)>;
  using Format = std::function<std::vector<std::string>(const OutputImage&, Annotations&)>;

  virtual ~CompletedOutputs() = default;

  // By sample, tile and copy.
  virtual void for_each(const std::function<void(const OutputImage&)>& visit) const = 0;

  // Formats the records of the outputs whose sample is `wanted` on many threads, and adds them in that same order.
  virtual void format_records(const Filter& wanted, const Format& format, const Append& add) const = 0;
};

// On its own, it writes no labels, and leaves each image in its place. Its members are called from many threads.
class Writer {
 public:
  virtual ~Writer() = default;

  // The output's file of objects. It may drop more of them. Throws InputError.
  [[nodiscard]] virtual std::string format(const OutputImage& /*image*/, Annotations& /*annotations*/) const {
    return {};
  }

  // The files that describe the whole output, such as data.yaml. One that holds a shard's part has its name from
  // `shard_path`; every shard may write the others, with the same bytes.
  [[nodiscard]] virtual std::vector<std::string> index_paths(std::span<const Sample> /*samples*/) const { return {}; }
  virtual void write_indexes(std::span<const Sample> /*samples*/, const CompletedOutputs& /*outputs*/,
                             const WriteFile& /*write*/) const {}
};

}  // namespace augmill
