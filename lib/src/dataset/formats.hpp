#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "dataset/writer.hpp"

namespace augmill {

// What a label format provides. A member is null where the format has no such part.
struct DatasetFormat {
  std::string_view name;  // As --labels and --to take it.

  // Throws UsageError, or InputError for a file that the whole dataset depends on.
  Dataset (*open)(const ReadRequest& request) = nullptr;

  // Joins the parts that shards wrote of an index with this extension. Other indexes are sorted lists of lines.
  std::string_view index_extension;
  void (*merge)(std::span<const std::filesystem::path> parts, const Append& append) = nullptr;
};

std::span<const DatasetFormat> dataset_formats();

// Null if there is none of that name.
const DatasetFormat* find_format(std::string_view name);

}  // namespace augmill
