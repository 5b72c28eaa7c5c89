#include "pipeline/output_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "dataset/names.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

void warn_of_labelme_classes(const Categories& categories, std::vector<std::string>& warnings) {
  for (const char* name : {"__ignore__", "_background_"})
    if (categories.named(name))
      warnings.push_back(
          fmt::format("{0} becomes a class, though labelme's own converters do not take it for one\n"
                      R"(  to leave its shapes out, give --set '/classes={{"drop": ["{0}"]}}')",
                      name));
}

void warn_of_yolo_extensions(const DatasetPlan& plan, std::vector<std::string>& warnings) {
  for (const OutputRange& range : plan.outputs()) {
    const std::string extension = lowered(extension_of(plan.image_path(range.first)));
    if (extension != ".jfif" && extension != ".jpe" && extension != ".npy") continue;
    warnings.push_back(
        fmt::format("Ultralytics does not read {} images, such as that of {}; set output.format to jpeg, png or tiff",
                    extension, plan.samples()[range.first.sample].name));
    return;
  }
}

void warn_of_missing_folders(std::span<const Sample> samples, std::vector<std::string>& warnings) {
  std::set<std::string_view> all;
  std::map<Split, std::set<std::string_view>> by_split;
  for (const Sample& sample : samples)
    for (const CategoryRef& category : sample.classes) {
      all.insert(category->name);
      by_split[sample.split].insert(category->name);
    }
  for (const auto& [split, names] : by_split)
    if (names.size() < all.size())
      warnings.push_back(
          fmt::format("{} has no image of {} of the classes, such as \"{}\"; ImageFolder numbers the folders of each "
                      "split by itself, so "
                      "its ids will differ between splits",
                      name_of(split), all.size() - names.size(), *std::ranges::mismatch(all, names).in1));
}

}  // namespace

std::vector<std::string> output_warnings(const DatasetPlan& plan, const DatasetFormat* layout) {
  const DatasetInfo& info = plan.dataset().info;
  const std::string_view format = layout != nullptr ? layout->name : info.format;
  std::vector<std::string> warnings;
  if (const auto& tile = plan.recipe().tile; tile && tile->keep_empty < 1 && info.kind == LabelKind::none)
    warnings.emplace_back("no labels were read, so to keep_empty every tile is empty");
  if (info.format == "labelme" && format != "labelme") warn_of_labelme_classes(info.categories, warnings);
  if (format.starts_with("yolo")) warn_of_yolo_extensions(plan, warnings);
  if (layout != nullptr && format == "folders") warn_of_missing_folders(plan.samples(), warnings);
  return warnings;
}

}  // namespace augmill
