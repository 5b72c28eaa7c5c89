#pragma once

#include <vector>

#include "dataset/csv/source.hpp"

namespace augmill {

// The columns that give neither a file, a class, a shape, a size nor a split.
std::vector<std::size_t> carried_csv_columns(const CsvSource& source);

}  // namespace augmill
