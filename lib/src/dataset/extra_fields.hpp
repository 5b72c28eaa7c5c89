#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "annotation/annotations.hpp"
#include "dataset/json_view.hpp"
#include "dataset/sample.hpp"

// The fields of a record that its format does not define. None of them can move with the image.

namespace augmill {

// Whether a field or a column is named for coordinates, as "face_box" and "lefthandKpts" are, and "box_color" is not.
bool names_coordinates(std::string_view name);

// Whether it is named for one x coordinate, as "center_x" and "x1" are, and "resolution_x" is not.
bool names_x_coordinate(std::string_view name);

// Whether a text is several numbers, as "5,6;7,8" is.
bool is_number_list(std::string_view text);

// Whether a field, or any field within it, has such a name and holds numbers.
bool holds_coordinates(const JsonView::Member& field);

// Has the annotations note, once they move, that a list of numbers with any other name is kept.
void note_number_list(const JsonView::Member& field, Annotations& annotations);

// Adds a field unless one of its name is listed, or a few dozen are. `find_line` is called only then.
void add_unmovable(std::vector<UnmovableField>& fields, std::string_view name, std::string_view file,
                   const std::function<int()>& find_line);

// Collects what `find` returns for a few dozen of the samples' files of objects. Skips a file that is malformed.
std::vector<UnmovableField> sample_unmovable_fields(std::span<const Sample> samples,
                                                    const std::function<std::vector<UnmovableField>(File)>& find);

}  // namespace augmill
