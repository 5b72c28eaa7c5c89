#pragma once

#include <optional>

#include "ops/plan_builder.hpp"

namespace augmill::ops {

// Crops that keep objects whole.

enum class KeepObjects : std::uint8_t { none, one, all };

Parameter keep_objects_parameter(KeepObjects& keep);

// The pixels that a crop is to hold; nothing if there are no objects. `one` prefers an object that fits in `room`.
std::optional<Rect> pixels_to_keep(const PlanBuilder& builder, KeepObjects keep, Size room);

inline bool fits_in(Rect kept, Size room) { return kept.width <= room.width && kept.height <= room.height; }

// The corners at which a crop of `size` holds `kept`, as a rectangle. Where it is too small, those at which it lies
// inside `kept`.
Rect corners_holding(Rect kept, Size size, Size image);

}  // namespace augmill::ops
