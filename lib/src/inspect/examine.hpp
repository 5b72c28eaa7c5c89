#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "augmill/inspect.hpp"
#include "batch/memory_budget.hpp"
#include "dataset/dataset.hpp"

namespace augmill {

// What one sample holds, and what is wrong with it.
struct Findings {
  std::optional<std::uint64_t> hash;  // Of the image's bytes.
  std::optional<Size> size;           // If it decodes.
  std::map<std::string, std::int64_t> classes;
  std::vector<Box> boxes;  // One for each object, in fractions of the EXIF-oriented image.
  std::vector<Problem> problems;
  std::vector<std::string> warnings;
};

// Decodes the image, its masks and its pairs, and reads its labels. It may be called from many threads at once.
Findings examine(const Dataset& dataset, const Sample& sample, const Input& input, const Recipe& recipe,
                 std::int64_t max_pixels, MemoryBudget& memory);

}  // namespace augmill
