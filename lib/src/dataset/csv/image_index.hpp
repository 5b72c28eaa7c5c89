#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "dataset/sample.hpp"

namespace augmill {

// Finds the images that a cell may mean.
class ImageIndex {
 public:
  // The names are sorted, and outlive it.
  explicit ImageIndex(std::span<const std::string> names);

  // A cell is a path from `folder`, which is the CSV file's, or from INPUT; the end of a path; or a path of another
  // machine. It may lack its extension, and differ in letter case.
  [[nodiscard]] std::span<const std::uint32_t> find(std::string_view cell, std::string_view folder) const;

 private:
  [[nodiscard]] std::span<const std::uint32_t> find_end(const std::string& end) const;

  std::span<const std::string> names_;
  std::vector<std::uint32_t> numbers_;
  // By each end of a folded name, with and without its extension. A whole name starts with "/".
  std::unordered_map<std::string, std::vector<std::uint32_t>> by_end_;
};

}  // namespace augmill
