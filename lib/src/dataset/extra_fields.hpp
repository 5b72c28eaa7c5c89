#pragma once

#include <string_view>

#include "annotation/annotations.hpp"
#include "dataset/json_view.hpp"

// The fields of a record that its format does not define. None of them can move with the image.

namespace augmill {

// Whether a field or a column is named for coordinates, as "face_box" and "lefthandKpts" are.
bool names_coordinates(std::string_view name);

// Whether it also holds several numbers. A writer leaves such a field out once its object has changed.
bool holds_coordinates(const JsonView::Member& field);

// Has the annotations warn, once they move, of a field that holds coordinates or any other list of numbers.
// An object that `is_repaired` has changed already.
void note_extra_field(const JsonView::Member& field, bool is_repaired, Annotations& annotations);

}  // namespace augmill
