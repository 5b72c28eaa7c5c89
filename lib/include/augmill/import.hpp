#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace augmill {

struct ImportOptions {
  /// Skip each transform or argument that is unknown or has no equivalent, with a notice instead of an error.
  bool skip_unknown = false;
};

struct Imported {
  std::string recipe;                ///< The recipe, as JSON.
  std::vector<std::string> notices;  ///< One line for each thing that was approximated or dropped.
};

/// Converts a pipeline that Albumentations or AlbumentationsX saved, or the args.yaml or hyp.yaml of Ultralytics, to a
/// recipe that gives the same distribution of outputs. `bytes` is JSON or YAML, and `origin` is its name in messages.
/// Throws UsageError, which names everything that cannot be converted.
Imported import_pipeline(std::string_view bytes, std::string_view origin = "pipeline",
                         const ImportOptions& options = {});

/// Reads a file, and converts it as import_pipeline does.
Imported import_pipeline_file(const std::filesystem::path& file, const ImportOptions& options = {});

}  // namespace augmill
