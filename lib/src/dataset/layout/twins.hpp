#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "dataset/layout/infer.hpp"

// Twins are images whose names pair off with those of other images. They may be masks, targets, or chance.

namespace augmill {

enum class TwinKind : std::uint8_t {
  chance,     // Class folders that use the same file names.
  namesakes,  // The same, unless only one side has labels.
  mask,
  modality,   // A depth map or a thermal image.
  target,     // The high resolution or the clean version.
  rendering,  // A thumbnail, or the image with its labels drawn on.
  doubtful_mask,
  doubtful_pair,
};

struct Twins {
  TwinKind kind = TwinKind::chance;
  NameMatch example;  // Its `image` is the photograph, and its `file` the mask or the pair.
  std::string name;   // For a pair.
  bool nearest = false;
  bool is_of_mask = false;  // The image, too, looks like a mask.
  bool is_named = false;    // The names say what the files are, and not only their pixels.
};

// Decides from the words in which the names differ, and from the pixels of a few pairs. `images` are all the images.
Twins classify_twins(const NameMatch& example, std::span<const File> images);

// The words that only the name of the example's file has, or `fallback` if those cannot name a folder of OUTPUT.
std::string pair_name(const NameMatch& example, std::string_view fallback);

// Whether these masks only show another set of masks in colours, or number its objects.
bool is_second_view(const NameMatch& masks);

// Whether a folder or a suffix is named as those of masks are.
bool names_masks(std::string_view name);

}  // namespace augmill
