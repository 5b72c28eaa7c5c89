#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/reading.hpp"

// Finds the tars of a WebDataset in INPUT, and groups their members into samples.

namespace augmill {

// A member of a tar, and what follows the key in its name, in lower case: "jpg", "mask.png".
struct ShardField {
  std::string name;
  File file;
};

// The members that share a key.
struct ShardSample {
  std::string_view key;  // With the path of its tar.
  File tar;              // None if INPUT is the tar, or the tar's unpacked folder.
  std::vector<ShardField> fields;
};

struct Shards {
  std::vector<File> tars;
  std::vector<ShardSample> samples;
};

bool is_tar_name(std::string_view name);

// Nothing if INPUT is no WebDataset. If its tars hold labels of another format, or the user's flags say how to read
// them, their members are added to INPUT's files for the other readers. Throws InputError.
std::optional<Shards> find_shards(Reading& reading);

}  // namespace augmill
