#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace augmill::albumentations {

struct Imported {
  std::string recipe;
  std::vector<std::string> notices;  // What was approximated or dropped, a line each.
};

// Converts a pipeline that Albumentations 1.x or 2.x saved, as JSON or YAML, to a recipe of the same distribution.
// Throws UsageError, which names every transform that cannot be converted.
Imported import_pipeline(std::string_view bytes, std::string_view origin);

}  // namespace augmill::albumentations
