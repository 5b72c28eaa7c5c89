#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/writer.hpp"

// Files that describe a whole output, and the parts of them that shards write.

namespace augmill {

// ".2-of-8", which marks a file as one shard's; empty for a whole run.
std::string shard_tag(Shard shard);

// "train.2-of-8.txt" for "train.txt"; the path itself for a whole run.
std::string shard_path(std::string_view path, Shard shard);

void write_text(const WriteFile& write, const std::string& path, std::string_view text);

// Writes the lines in order, so that the lists of several shards can be joined to that of one run.
void write_list(const WriteFile& write, const std::string& path, std::vector<std::string> lines);

// Joins the index files that `count` shards wrote into those of a single run. `parts` are all their index paths.
void merge_indexes(const std::filesystem::path& output, std::span<const std::string> parts, int count,
                   const WriteFile& write);

}  // namespace augmill
