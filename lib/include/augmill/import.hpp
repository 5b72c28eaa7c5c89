#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace augmill {

struct ImportOptions {
  /// Leave out, with a notice, each transform or argument that is not known or has no twin, and do not throw.
  bool skip_unknown = false;
};

struct Imported {
  std::string recipe;                ///< As JSON.
  std::vector<std::string> notices;  ///< What was approximated or dropped, a line each.
};

/// Converts a pipeline that Albumentations or AlbumentationsX saved, or the args.yaml or hyp.yaml of Ultralytics, to a
/// recipe of the same distribution. It is JSON or YAML, and `origin` names it in messages.
/// Throws UsageError, which names everything that cannot be converted.
Imported import_pipeline(std::string_view bytes, std::string_view origin = "pipeline",
                         const ImportOptions& options = {});

/// As import_pipeline, from a file.
Imported import_pipeline_file(const std::filesystem::path& file, const ImportOptions& options = {});

}  // namespace augmill
