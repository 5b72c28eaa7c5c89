#pragma once

#include <cstddef>

#include "pipeline/output_id.hpp"

namespace augmill {

// Outputs that one worker makes together. They fill the slots from `first_slot`; a slot is an output's place in this
// shard's finished manifest.
struct Task {
  OutputRange outputs;
  std::size_t first_slot = 0;

  [[nodiscard]] std::size_t slot(int copy) const {
    return first_slot + static_cast<std::size_t>(copy - outputs.first.copy);
  }

  // Takes the first `count` outputs off this task.
  Task take(int count) {
    Task front = *this;
    front.outputs.end_copy = outputs.first.copy += count;
    outputs.first_index += count;
    outputs.first_record += std::int64_t{count} * outputs.records;
    first_slot += static_cast<std::size_t>(count);
    return front;
  }
};

}  // namespace augmill
