#pragma once

#include <algorithm>

#include "annotation/object.hpp"
#include "ops/operator.hpp"

namespace augmill {

// A crowd is no one thing, a part comes with its object, and a line has no area.
inline bool can_be_pasted(const Object& object) {
  return !object.crowd && !object.parent && !std::holds_alternative<Polylines>(object.region);
}

// LabelMe's two reserved labels mark what is no object, so they are pasted only by name.
inline bool is_among(const Pasteable& wanted, std::string_view name, bool is_box) {
  if (is_box && !wanted.boxes) return false;
  return wanted.classes.empty() ? name != "__ignore__" && name != "_background_"
                                : std::ranges::count(wanted.classes, name) > 0;
}

}  // namespace augmill
