#include "table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "util/string_escape.hpp"

namespace augmill::app {

std::vector<std::string> table_lines(const Table& table) {
  std::vector<std::size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], printable(row[column]).size());
  }
  std::vector<std::string> lines;
  for (const auto& row : table) {
    std::string& line = lines.emplace_back(fmt::format("{:<{}}", printable(row.front()), widths.front()));
    for (std::size_t column = 1; column < row.size(); ++column)
      line += fmt::format("   {:>{}}", printable(row[column]), widths[column]);
  }
  return lines;
}

}  // namespace augmill::app
