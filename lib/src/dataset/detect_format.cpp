// Looks for labels beside a few of the images, so that the cost does not grow with their number.

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "dataset/detect_format.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

std::string beginning_of(const std::filesystem::path& file) {
  if (std::error_code error; !std::filesystem::is_regular_file(file, error)) return {};
  std::string text(std::size_t{1} << 16, '\0');
  text.resize(std::ifstream{file}.read(text.data(), std::ssize(text)).gcount());
  return text;
}

// A text file beside an image may as well be its caption.
bool holds_yolo_rows(const std::filesystem::path& file) {
  const std::string text = beginning_of(file);
  const auto words = words_of(text);
  return words.size() >= 5 && std::all_of(words.begin() + 1, words.begin() + 5,
                                          [](std::string_view word) { return parse_number(word).has_value(); });
}

std::string flag_for_sidecar(const std::filesystem::path& image) {
  const std::string stem{without_extension(spelled_out(image).native())};
  const auto moved = [&](std::string_view from, std::string_view to) {
    return with_folder(stem, from, to).value_or("");
  };
  if (holds_yolo_rows(stem + ".txt") || holds_yolo_rows(moved("images", "labels") + ".txt")) return "--labels yolo";
  for (const std::string& other : {stem, moved("JPEGImages", "Annotations"), moved("images", "annotations")})
    if (beginning_of(other + ".xml").find("<annotation") != std::string::npos) return "--labels voc";
  if (const std::string mask = moved("JPEGImages", "SegmentationClass"); !mask.empty() && is_there(mask + ".png"))
    return "--labels voc";
  for (const std::string& mask : {moved("images", "masks"), stem + "_mask"})
    if (!mask.empty() && is_there(mask + ".png")) return "--masks DIR";
  if (beginning_of(stem + ".json").find("\"shape_type\"") != std::string::npos)
    return "labelme's files, once converted to COCO, with --annotations FILE";
  return {};
}

std::string flag_for_index(const std::filesystem::path& folder) {
  for (const auto& file : files_in(folder, {".yaml", ".yml"}))
    if (lowered(beginning_of(file)).find("train:") != std::string::npos) return file.filename().native() + " as INPUT";
  for (const auto& place : {folder, folder / "annotations", folder / ".." / "annotations"}) {
    const auto files = files_in(place, {".json"});
    for (const auto& file : std::span{files}.first(std::min<std::size_t>(files.size(), 8)))
      if (const std::string text = beginning_of(file);
          text.find("\"file_name\"") != std::string::npos || text.find("\"image_id\"") != std::string::npos)
        return "--annotations " + file.lexically_normal().native();
  }
  return {};
}

}  // namespace

std::vector<std::string> warn_of_unasked(const Input& input, std::span<const Sample> items) {
  if (input.labels == LabelFormat::none || items.empty()) return {};
  std::string flag = is_folder(input.path) ? flag_for_index(input.path) : "";
  constexpr std::size_t probes = 32;
  for (std::size_t item = 0; item < items.size() && flag.empty(); item += 1 + items.size() / probes)
    flag = flag_for_sidecar(items[item].file);
  if (flag.empty() && items.front().name.find('/') != std::string::npos)
    flag = flag_for_index(folder_prefix(spelled_out(items.front().file).native()));
  if (flag.empty()) return {};
  return {fmt::format(
      "these images have labels, which are being left behind\n  give {} to carry them along, or --labels none", flag)};
}

}  // namespace augmill
