#pragma once

#include <algorithm>

#include "annotation/object.hpp"
#include "ops/operator.hpp"

namespace augmill {

// A crowd is no one thing, a part comes with its object, and a line has no area.
inline bool can_be_pasted(const Object& object) {
  return !object.crowd && !object.parent && !std::holds_alternative<Polylines>(object.region);
}

inline bool is_among(const Pasteable& wanted, std::string_view name, bool is_box) {
  return (wanted.boxes || !is_box) && (wanted.classes.empty() || std::ranges::count(wanted.classes, name) > 0);
}

}  // namespace augmill
