#pragma once

#include <filesystem>
#include <memory>

#include "batch/dataset.hpp"
#include "batch/find.hpp"

namespace augmill {

// The labelled dataset that `input` describes, or else its plain images; never an empty one. `output` is never
// searched, and may be empty. `enough` is that of find_images. Throws UsageError.
std::unique_ptr<Dataset> open_dataset(const Input& input, const Recipe& recipe, const std::filesystem::path& output,
                                      Shard shard = {}, std::size_t enough = all_images);

}  // namespace augmill
