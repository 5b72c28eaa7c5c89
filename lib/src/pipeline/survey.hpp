#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "pipeline/class_map.hpp"

// One pass over the headers and labels of a whole dataset, for what cannot be decided an image at a time.

namespace augmill {

class DatasetPlan;

// Classes have the names that OUTPUT gives them, and are sorted.
struct ImageOrTile {
  std::optional<Rect> tile;
  std::vector<std::string> classes;
  std::uint32_t records = 0;
  std::vector<std::pair<std::string, bool>> pasteable;  // Only for copy_paste: classes, and whether as a mere box.
};

struct SurveyedSample {
  std::uint64_t hash = 0;                                    // Of the image's bytes, or of its name if it has none.
  std::vector<std::pair<std::string, std::int64_t>> counts;  // Of each class, under its name in INPUT.
  std::vector<std::string> classes;
  std::vector<ImageOrTile> items{1};
  int empty_tiles = 0;  // Those that were left out.
  std::string error;    // If not empty, why it will fail. It then has one item, which knows nothing.
};

struct Survey {
  std::vector<SurveyedSample> samples;
  CategorySet categories;  // Those that occur.
};

// A stop was requested before anything was written.
struct Interrupted {};

// The plan has only its samples so far. Throws Interrupted.
Survey survey(const DatasetPlan& plan, int jobs, std::int64_t max_pixels, const std::stop_token& stop);

}  // namespace augmill
