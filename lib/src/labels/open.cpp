#include "labels/open.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "augmill/error.hpp"
#include "labels/formats.hpp"
#include "labels/indexes.hpp"
#include "labels/names.hpp"
#include "labels/text.hpp"
#include "util/unicode.hpp"

namespace augmill::labels {
namespace {

LabelFormat format_of(const Input& input) {
  if (input.labels != LabelFormat::automatic) return input.labels;
  if (!input.annotations.empty()) return LabelFormat::coco;
  return is_yaml(input.path) ? LabelFormat::yolo : LabelFormat::none;
}

void check_flags(const Input& input, LabelFormat format) {
  const auto refuse_if = [](bool wrong, const char* message) {
    if (wrong) throw UsageError{message};
  };
  refuse_if(!input.annotations.empty() && format != LabelFormat::coco, "--annotations goes with --labels coco only");
  refuse_if(input.voc_zero_based && format != LabelFormat::voc, "--voc-zero-based goes with --labels voc only");
  refuse_if(is_yaml(input.path) && format != LabelFormat::yolo && format != LabelFormat::yolo_obb,
            "a data.yaml brings YOLO labels\n  for other labels or none, give a folder of images as INPUT");
  if (!input.masks.empty() && !is_folder(input.masks))
    throw UsageError{fmt::format("--masks {}: is not a folder", input.masks.native())};
}

std::unique_ptr<LabelledDataset> open_format(LabelFormat format, Request request) {
  switch (format) {
    case LabelFormat::yolo:
    case LabelFormat::yolo_obb: return open_yolo(std::move(request));
    case LabelFormat::coco: return open_coco(std::move(request));
    case LabelFormat::voc: return open_voc(std::move(request));
    case LabelFormat::automatic:
    case LabelFormat::none: break;
  }
  if (request.input.masks.empty()) return nullptr;
  auto dataset = std::make_unique<LabelledDataset>(std::move(request));
  dataset->find_items("images/");
  return dataset;
}

}  // namespace

bool is_yaml(const std::filesystem::path& path) {
  const std::string extension = lowered(path.extension().native());
  return (extension == ".yaml" || extension == ".yml") && !is_folder(path);
}

std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder,
                                            std::initializer_list<std::string_view> extensions) {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (std::filesystem::directory_iterator entry{folder, error}, end; !error && entry != end; entry.increment(error))
    if (const auto& path = entry->path(); !path.filename().native().starts_with('.') &&
                                          std::ranges::count(extensions, lowered(path.extension().native())) > 0)
      files.push_back(path);
  std::ranges::sort(files);
  return files;
}

std::unique_ptr<LabelledDataset> open_labelled_dataset(Request request) {
  const LabelFormat format = format_of(request.input);
  check_flags(request.input, format);
  if (std::error_code error; !std::filesystem::exists(std::filesystem::status(request.input.path, error)))
    throw UsageError{fmt::format("{}: cannot be read: {}", request.input.path.native(), error.message())};
  try {
    return open_format(format, std::move(request));
  } catch (const InputError& error) {
    throw UsageError{error.what()};  // No image can do without the file.
  }
}

}  // namespace augmill::labels

namespace augmill {

std::unique_ptr<Dataset> open_labelled(const Input& input, const Recipe& recipe, const std::filesystem::path& output,
                                       Shard shard) {
  return labels::open_labelled_dataset({input, recipe, output, shard});
}

std::vector<std::string> unasked_labels(const Input& input, std::span<const Sample> items) {
  return labels::warn_of_unasked(input, items);
}

void merge_indexes(const std::filesystem::path& output, std::span<const std::string> parts, int count,
                   const WriteFile& write) {
  labels::merge_parts(output, parts, count, write);
}

}  // namespace augmill
