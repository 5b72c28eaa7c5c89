#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "batch/dataset.hpp"

// Files that describe a whole output, and the parts of them that shards write.

namespace augmill::labels {

// "train.2-of-8.txt" for "train.txt"; the path itself for a run that is not split.
std::string shard_path(std::string_view path, Shard shard);

// Writes the lines in order, so that the lists of several shards can be joined to that of one run.
void write_list(const WriteFile& write, const std::string& path, std::vector<std::string> lines);

// As merge_indexes.
void merge_parts(const std::filesystem::path& output, std::span<const std::string> parts, int count,
                 const WriteFile& write);

}  // namespace augmill::labels
