#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/dataset.hpp"

// A legend says what the values of masks mean: a line for each, as in classes.txt, or CVAT's labelmap.txt.

namespace augmill {

// Where a dataset that also has objects keeps it, since a classes.txt at the top would name those.
inline constexpr const char* legend_beside_objects = "masks/classes.txt";

// Whether it is a usual name for what belongs to no class.
bool is_background(std::string_view name);

// Sets the name of each value. The first line has the value 0 if it is the background, or the one that it states, as
// in "0: sky". Any other is taken to have 1, and leaves the legend in doubt. A labelmap.txt also gives colours.
void parse_legend(std::string_view text, std::string_view file_name, DatasetInfo& info);

// What parse_legend reads back as the same names, in the same doubt.
std::string legend_text(const DatasetInfo& info);

// The same as a labelmap.txt, for a legend that has colours.
std::string labelmap_text(const DatasetInfo& info);

// For work that relies on the names. Warns of a doubtful legend, and throws UsageError if no mask bears it out.
void confirm_legend(Dataset& dataset);

// Takes the first legend in these folders as that of a dataset of masks alone, and has OUTPUT carry it.
void read_legend(Dataset& dataset, std::initializer_list<std::filesystem::path> folders);

// Does nothing if there is none.
void read_legend_beside_objects(Dataset& dataset, const std::filesystem::path& root);

}  // namespace augmill
