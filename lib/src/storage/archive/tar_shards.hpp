#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "storage/source.hpp"

namespace augmill {

// A tar among the files of a source, with names such as "train-000000.tar/KEY.jpg".
struct TarShard {
  struct Place {
    const Source* source;  // It must outlive the shard.
    std::string name;
  };

  std::unique_ptr<const Source> source;
  std::vector<std::string> names;  // Of the files that are not hidden, in the order of the tar.
};

// Lists the tars in parallel, and leaves none of them open.
// Throws InputError, naming a tar that cannot be read.
std::vector<TarShard> open_tar_shards(std::span<const TarShard::Place> places);

}  // namespace augmill
