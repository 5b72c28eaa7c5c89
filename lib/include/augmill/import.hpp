#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace augmill {

struct Imported {
  std::string recipe;                ///< As JSON.
  std::vector<std::string> notices;  ///< What was approximated or dropped, a line each.
};

/// Converts a pipeline that Albumentations 1.x or 2.x saved, as JSON or YAML, to a recipe of the same distribution.
/// `origin` names it in messages. Throws UsageError, which names every transform that cannot be converted.
Imported import_pipeline(std::string_view bytes, std::string_view origin = "pipeline");

/// As import_pipeline, from a file.
Imported import_pipeline_file(const std::filesystem::path& file);

}  // namespace augmill
