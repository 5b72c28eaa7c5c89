#pragma once

#include <cstdint>
#include <span>
#include <stop_token>
#include <vector>

#include "batch/history.hpp"
#include "batch/record_stash.hpp"
#include "batch/spool.hpp"
#include "batch/task.hpp"
#include "pipeline/output_layout.hpp"
#include "util/memory_budget.hpp"

namespace augmill {

// What became of one output. Only the worker that makes it writes here.
struct Slot {
  JournalOffset line;
  Outcome outcome = Outcome::pending;
  // Of its input, so that the indexes can be written without reading that again.
  std::uint8_t channels = 0, orientation = 1;
  SampleType type = SampleType::u8;
  bool alpha = false;
  Size stored;
  Size size;              // Its own.
  JournalOffset records;  // In the RecordStash; empty if they are not there.

  [[nodiscard]] EncodedImage input_header() const {
    return {.stored = stored, .channels = channels, .orientation = orientation, .type = type, .alpha = alpha};
  }
};

// What the workers of a run share.
struct RunContext {
  const OutputLayout& layout;
  const RunOptions& options;
  const History& history;
  Journal& journal;
  Reporter& reporter;
  Spool& spool;
  RecordStash& stash;
  std::uint64_t settings_hash;
  std::span<Slot> slots;
  MemoryBudget file_memory, pixel_memory;  // Always leased in this order.
  std::stop_source stop;
};

// As labels refer to an output of `range`.
inline OutputImage output_image(const OutputLayout& layout, const OutputRange& range, const OutputId& id, Shape shape) {
  const std::int64_t offset = id.copy - range.first.copy;
  return {layout.plan().samples()[id.sample], layout.image_path(id), shape, range.first_index + offset,
          range.first_record + offset * range.records};
}

}  // namespace augmill
