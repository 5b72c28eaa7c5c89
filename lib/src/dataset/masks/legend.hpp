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

// The name of each value from 0. A list that does not start with the background starts from 1.
std::vector<std::string> parse_legend(std::string_view text, std::string_view file_name);

// Takes the first legend in these folders as that of a dataset of masks alone, and has OUTPUT carry it.
void read_legend(Dataset& dataset, std::initializer_list<std::filesystem::path> folders);

// Does nothing if there is none.
void read_legend_beside_objects(Dataset& dataset, const std::filesystem::path& root);

}  // namespace augmill
