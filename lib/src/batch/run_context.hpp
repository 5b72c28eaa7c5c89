#pragma once

#include <cstdint>
#include <span>
#include <stop_token>
#include <vector>

#include "batch/history.hpp"
#include "batch/memory_budget.hpp"
#include "batch/task.hpp"
#include "pipeline/dataset_plan.hpp"

namespace augmill {

// What became of one output. Only the worker that was dealt it writes here.
struct Slot {
  JournalOffset line;
  Outcome outcome = Outcome::pending;
  // Of its input, so that the indexes can be written without reading that again.
  std::uint8_t channels = 0, orientation = 1;
  Size stored;
  Size size;  // Its own.
  std::uint64_t input_hash = 0;

  [[nodiscard]] EncodedImage input_header() const {
    return {.stored = stored, .channels = channels, .orientation = orientation};
  }
};

// What the workers of a run share.
struct RunContext {
  const DatasetPlan& plan;
  const RunOptions& options;
  const std::filesystem::path& output;
  const Workspace* workspace;  // Null in a dry run.
  const History& history;
  Journal& journal;
  Reporter& reporter;
  std::uint64_t settings_hash;
  std::span<Slot> slots;
  MemoryBudget file_memory, pixel_memory;  // Always leased in this order.
  std::stop_source stop;
};

// As labels refer to an output of `range`.
inline OutputImage output_image(const DatasetPlan& plan, const OutputRange& range, const OutputId& id, Shape shape) {
  const std::int64_t offset = id.copy - range.first.copy;
  return {plan.samples()[id.sample], plan.image_path(id), shape, range.first_index + offset,
          range.first_record + offset * range.records};
}

}  // namespace augmill
