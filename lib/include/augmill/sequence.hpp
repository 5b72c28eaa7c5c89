#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <vector>

#include "augmill/loader.hpp"

/// A dataset that the caller's program supplies to a Loader, sample by sample.

namespace augmill {

/// An image file in any format that augmill reads, .npy included: its path, or else its bytes.
struct GivenFile {
  std::filesystem::path path;
  std::vector<std::uint8_t> bytes;
};

struct GivenSample {
  GivenFile image, mask;
  std::vector<LabelledObject> objects;  ///< Each has a box or a polygon.
  std::vector<int> classes;             ///< Of the whole image.
};

/// Its images are named by their indexes: "0", "1" and so on.
struct SampleSequence {
  std::size_t size = 0;

  /// Called from many threads at once, when a sample is needed. It throws InputError for a damaged sample. If it
  /// waits, it returns nothing once a stop is requested, and may then be called again.
  std::function<std::optional<GivenSample>(std::size_t index, const std::stop_token& stop)> get;

  Loader::Task task = Loader::Task::none;
  bool has_masks = false;     ///< Each sample has a mask of class indexes, whatever the task.
  std::size_t keypoints = 0;  ///< Of each object.
  LabelSchema schema;
  bool is_constant = true;  ///< `get` always gives the same sample for an index. Otherwise nothing outlasts an epoch.
};

}  // namespace augmill
