#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/category.hpp"

// Paths are strings, with "/": a std::filesystem::path for each would double the memory of a large run.

namespace augmill {

enum class Split : std::uint8_t { train, val, test, minival };

std::string_view name_of(Split split);

// The split that a folder, a key or a list is named for: "Training", "valid", "obj_test_data".
std::optional<Split> split_named(std::string_view word);

// The split that the words of a path name, as in "valid/_classes.csv" or "test_images". Nothing if they name two.
std::optional<Split> split_in_words(std::string_view path);

// A file of labels that belongs to one image: in INPUT, in OUTPUT, or in both.
struct Sidecar {
  std::string_view layer;        // The kind of mask, as a folder is named for it: "masks". Empty for a file of objects.
  std::string file;              // Empty if INPUT has none.
  std::string name;              // For messages, which hold no absolute path.
  std::string output_folder;     // Empty, or with a "/" at its end.
  std::string output_extension;  // Empty if OUTPUT has none.

  [[nodiscard]] bool is_mask() const { return !layer.empty(); }
  [[nodiscard]] bool is_class_mask() const { return is_mask() && !layer.starts_with("SegmentationObject"); }

  // Where it goes for an output image.
  [[nodiscard]] std::string output_for(std::string_view image) const;
};

// One image of a dataset, with the files that belong to it.
struct Sample {
  std::string name;                  // Relative to INPUT. It keys the draws and the shards.
  std::string file;                  // Where to read it.
  std::string output;                // Its place in OUTPUT, before "_augK" and any change of extension.
  std::vector<Sidecar> sidecars;     // The masks, and then at most one file of objects.
  std::vector<std::string> pairs;    // A file for each of the dataset's pairs.
  std::vector<CategoryRef> classes;  // Of the whole image.
  std::uint32_t record = 0;          // The reader's own number for it.
  std::uint16_t layout_length = 0;   // How much of `name` is the format's own folders, as "images/train/" is.
  Split split = Split::train;
  bool is_unread = false;  // Held out, and in a format that can only be copied.

  [[nodiscard]] std::string layout() const { return name.substr(0, layout_length); }

  // Null if it has no file of objects in INPUT or OUTPUT.
  [[nodiscard]] const Sidecar* object_file() const {
    return sidecars.empty() || sidecars.back().is_mask() ? nullptr : &sidecars.back();
  }
};

// A sample that keeps its place in OUTPUT, in the split that its folders name.
Sample sample_at(std::string_view root, std::string name);

}  // namespace augmill
