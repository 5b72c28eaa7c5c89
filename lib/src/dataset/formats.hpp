#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "dataset/writer.hpp"

namespace augmill {

// Labels that are evidently there.
struct Detection {
  std::string evidence;        // A file that shows it.
  std::string hint;            // What to give to read them, as typed: "--labels voc".
  std::optional<Input> input;  // The call that reads them. Nothing if that takes another INPUT.
  std::string_view format;     // The caller of `detect` fills it in.
};

// What a label format provides. A member is null where the format has no such part.
struct DatasetFormat {
  std::string_view name;  // As --labels and --to take it.

  // Looks at a few files only, so that the cost does not grow with their number.
  std::optional<Detection> (*detect)(const Input& input, const Listing& listing) = nullptr;

  // Throws UsageError, or InputError for a file that the whole dataset depends on.
  Dataset (*open)(const ReadRequest& request) = nullptr;

  // Writes the format's standard layout. Throws UsageError for a dataset that it cannot hold.
  std::unique_ptr<Writer> (*make_writer)(const WriteRequest& request) = nullptr;

  // It numbers classes from here, unless they come from this same format and `keeps_ids`.
  int first_id = 0;
  bool keeps_ids = false;

  // It holds objects, so masks that come alone become objects for it.
  bool needs_objects = false;
  bool holds_classes = false;  // Of whole images, in place of objects.

  // Joins the parts that shards wrote of an index with this extension. Other indexes are sorted lists of lines.
  std::string_view index_extension;
  void (*merge)(std::span<const std::filesystem::path> parts, const Append& append) = nullptr;
};

std::span<const DatasetFormat> dataset_formats();

// Null if there is none of that name.
const DatasetFormat* find_format(std::string_view name);

// What the caller gave as `format` or as `labels`. Empty if neither.
std::string format_given(const Input& input);

}  // namespace augmill
