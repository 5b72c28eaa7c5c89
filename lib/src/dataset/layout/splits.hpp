#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/sample.hpp"

// Which split the names of folders and files put an image in.

namespace augmill {

// The split that a whole word names, in any case: "Training", "valid", "dev".
std::optional<Split> split_named(std::string_view word);

// The split that the words of a name or a path name, as in "seg_train" or "val2017/a". Nothing if they name two.
std::optional<Split> split_in_words(std::string_view path);

// Whether a file is named as one that divides a dataset is: splits.json, train_test_split.txt.
bool names_splits(std::string_view name);

// The split of the innermost folder that names one. `folders` has no file's name at its end.
std::optional<Split> split_of_folders(std::string_view folders);

// Whether the folders in which two paths differ name different splits.
bool are_in_different_splits(std::string_view one, std::string_view other);

// A folder of images that stands beside split folders, and names no split itself.
struct UnsplitFolder {
  std::string folder;   // With a "/" at its end, or empty for INPUT.
  bool is_loose;        // Only the images directly in `folder` are meant.
  bool may_be_a_class;  // As "bus" is beside "train".
};

// Sets the split and the layout's length of each sample from its path. The samples are sorted by name.
std::vector<UnsplitFolder> assign_splits(std::span<Sample> samples);

}  // namespace augmill
