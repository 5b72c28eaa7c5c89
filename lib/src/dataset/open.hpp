#pragma once

#include <filesystem>

#include "dataset/dataset.hpp"

namespace augmill {

struct OpenOptions {
  std::filesystem::path output;     // Never searched. May be empty.
  std::size_t enough = all_images;  // As list_folder has it, for a folder without labels.
  bool requires_labels = true;      // Refuse a dataset of which no label is read, though it has some.
  bool blames_dataset = false;      // A fault in a file that all images depend on is an InputError.
};

// The dataset that `input` describes; never an empty one. Throws UsageError.
Dataset open_dataset(const Input& input, const Recipe& recipe, const OpenOptions& options = {});

}  // namespace augmill
