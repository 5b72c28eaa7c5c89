#pragma once

#include <string>
#include <vector>

namespace augmill::app {

using Table = std::vector<std::vector<std::string>>;

// The first column is set to the left, and the others to the right.
std::vector<std::string> table_lines(const Table& table);

}  // namespace augmill::app
