#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "recipe/sample_plan.hpp"

namespace augmill {

// With the recipe and the dataset, all that decides an output.
struct OutputId {
  std::size_t sample = 0;
  int copy = unaugmented;
  std::optional<Rect> tile;   // In the EXIF-oriented image.
  bool is_first_tile = true;  // It reports what was wrong with the labels of the whole image.
  std::optional<int> epoch;   // In a Loader. In a run, the copy stands for the epoch.
};

// Outputs that differ only in their copy, which runs from `first.copy` to before `end_copy`.
struct OutputRange {
  OutputId first;
  int end_copy = 0;
  std::uint32_t records = 0;                       // The most annotations that each can have.
  std::int64_t first_index = 0, first_record = 0;  // Of the outputs before it, in all shards.

  [[nodiscard]] int size() const { return end_copy - first.copy; }

  // `offset` counts from 0.
  [[nodiscard]] OutputId id(int offset) const {
    OutputId id = first;
    id.copy += offset;
    return id;
  }
};

}  // namespace augmill
