#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "batch/dataset.hpp"

namespace augmill {

// Null if `input` has no labels to carry. `output` is never searched. Throws UsageError.
std::unique_ptr<Dataset> open_labelled(const Input& input, const Recipe& recipe, const std::filesystem::path& output,
                                       Shard shard);

// Warnings about labels that are evidently there, but were not asked for.
std::vector<std::string> unasked_labels(const Input& input, std::span<const Sample> items);

// Joins the index files that `count` shards wrote into those of a single run. `parts` are all their index paths.
void merge_indexes(const std::filesystem::path& output, std::span<const std::string> parts, int count,
                   const WriteFile& write);

}  // namespace augmill
