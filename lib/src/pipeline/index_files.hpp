#pragma once

#include <string>
#include <vector>

#include "pipeline/output_layout.hpp"

namespace augmill {

// The files that describe a whole output: those of its format, lists of names that are carried, and class weights.

std::vector<std::string> index_paths(const OutputLayout& layout);

void write_indexes(const OutputLayout& layout, const CompletedOutputs& outputs, const WriteFile& write);

}  // namespace augmill
