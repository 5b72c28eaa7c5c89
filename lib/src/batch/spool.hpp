#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "augmill/run.hpp"
#include "dataset/sample.hpp"
#include "storage/output_folder.hpp"
#include "storage/tar_writer.hpp"

namespace augmill {

// Samples lie in their tars in the order of this number. `path` is that of the image.
std::uint64_t tar_order(std::string_view path);

// Holds samples in OUTPUT from when they are made, in the order of the inputs, until they are copied to their tars.
// It outlasts a killed run. Each of its files holds one range of tar_order, so the files can be deleted one after
// another while the tars are written. Any thread may append.
class Spool {
 public:
  Spool(const std::filesystem::path& output, Shard shard) : output_(output), shard_(shard) {}

  // `members` are those of one sample, with their headers.
  TarRange append(Split split, std::uint64_t order, ByteView members);

  // Whether this path of OUTPUT is a file of this shard's spool. A whole run owns the spools of all shards.
  static bool owns(Shard shard, std::string_view path);

  static void remove(OutputFolder& output, Shard shard);

 private:
  struct Bucket {
    Descriptor file;
    std::int64_t size = 0;
  };

  std::mutex mutex_;
  OutputFolder output_;
  Shard shard_;
  std::map<std::string, Bucket> buckets_;  // By path.
};

}  // namespace augmill
