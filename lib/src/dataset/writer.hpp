#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/convert.hpp"
#include "dataset/dataset.hpp"

// The writing side of a label format. A Writer only makes text; the run writes it, so that every file is written
// atomically, recorded in the manifest, and kept inside OUTPUT. Paths in OUTPUT are relative, with "/".

namespace augmill {

struct WriteRequest {
  const DatasetInfo& info;  // With the categories of OUTPUT. It outlives the Writer.
  std::string_view format;  // The name that the Writer was asked for by.
  Shard shard;
  bool converts = false;         // The user chose the format. Otherwise it is that of INPUT.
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

  // Sets where a sample and its files go. `name` is its path without the folders of INPUT's layout.
  virtual void place(Sample& /*sample*/, std::string_view /*name*/) const {}

  // Objects are converted to this before `format` sees them. Nothing leaves them as they were read.
  [[nodiscard]] virtual std::optional<Capacity> capacity() const { return std::nullopt; }

  // Whether it writes the weights of mixed classes. Otherwise they go to a metadata.jsonl beside its files.
  [[nodiscard]] virtual bool holds_weights() const { return false; }

  // Throws InputError for labels that the format has no place for at all.
  virtual void check(const Sample& /*sample*/, const Annotations& /*annotations*/) const {}

  // The output's file of objects. It may drop more of them. Throws InputError.
  [[nodiscard]] virtual std::string format(const OutputImage& /*image*/, Annotations& /*annotations*/) const {
    return {};
  }

  // Further files of an output, by their paths. They are members of its tar, and so need no place of their own.
  [[nodiscard]] virtual std::map<std::string, std::string> format_extra_files(
      const OutputImage& /*image*/, const Annotations& /*annotations*/) const {
    return {};
  }

  // Of what the whole dataset decides about the files of each output, such as the keys of its record.
  [[nodiscard]] virtual std::string describe_form() const { return {}; }

  // The records that `write_indexes` will have `format_records` make of this output, each on one line. The run keeps
  // them, and so need not read and move the objects a second time.
  [[nodiscard]] virtual std::optional<std::vector<std::string>> index_records(
      const OutputImage& /*image*/, const Annotations& /*annotations*/) const {
    return std::nullopt;
  }

  // The files that describe the whole output, such as data.yaml. One that holds a shard's part has its name from
  // `shard_path`; every shard may write the others, with the same bytes.
  [[nodiscard]] virtual std::vector<std::string> index_paths(std::span<const Sample> /*samples*/) const { return {}; }
  virtual void write_indexes(std::span<const Sample> /*samples*/, const CompletedOutputs& /*outputs*/,
                             const WriteFile& /*write*/) const {}
};

// Puts a sample at `images` + `name`, its file of objects under `labels` unless `extension` is empty, and each mask
// under LAYER/SPLIT/. Folders end in "/".
void place_sample(Sample& sample, std::string_view name, std::string_view images, std::string_view labels = {},
                  std::string_view extension = {});

// Where the paired image of an output goes. One that was lossy becomes a PNG.
std::string paired_path(std::string_view image, const ImagePair& pair, std::string_view file);

// "images/train/" for "images/".
std::string split_folder(std::string_view parent, const Sample& sample);

// Those that have samples, in order.
std::vector<Split> splits_in(std::span<const Sample> samples);

}  // namespace augmill
