#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <optional>

#include "plan/geometry.hpp"
#include "storage/file_table.hpp"

namespace augmill {

// What an image's pixels say about its role, where its name does not.
struct Appearance {
  Size size;
  std::uint64_t hash = 0;     // Of the file.
  bool is_mask = false;       // It is mostly areas of one value, as no photograph is.
  bool is_binary = false;     // It has at most two values.
  bool is_deep_gray = false;  // It has one channel of more than 8 bits, as a depth map has.
  cv::Mat1f thumbnail;        // Gray, with a mean of 0 and a norm of 1, unless the image is blank.
  cv::Mat1f edges;            // The same of the gradient's strength, which a sketch or a thermal image shares.
};

// Nothing if the file cannot be decoded, or is too large to decode for this alone.
std::optional<Appearance> appearance_of(File image);

}  // namespace augmill
