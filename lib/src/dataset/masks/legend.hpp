#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/dataset.hpp"

// A legend says what the values of masks mean: a line for each, as in classes.txt, or CVAT's labelmap.txt.

namespace augmill {

// The name of each value from 0. A list that does not start with the background starts from 1.
std::vector<std::string> parse_legend(std::string_view text, std::string_view file_name);

// Takes the first legend in these folders as that of a dataset of masks alone, and has OUTPUT carry it.
void read_legend(Dataset& dataset, std::initializer_list<std::filesystem::path> folders);

}  // namespace augmill
