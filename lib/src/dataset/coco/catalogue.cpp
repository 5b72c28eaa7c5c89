#include "dataset/coco/catalogue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "annotation/keypoint_symmetry.hpp"
#include "augmill/error.hpp"

namespace augmill {
namespace {

constexpr std::size_t block_bytes = 1 << 16;

InputError wrong_record(const CocoCatalogue& catalogue, JsonView record, std::string_view kind, std::string_view why) {
  return InputError{fmt::format("{}: {}", catalogue.place_of(record, kind), why)};
}

Category read_category(JsonView json, const CocoCatalogue& catalogue) {
  const JsonMembers members = json.members();
  const JsonView id = member(members, "id");
  Category category{.id = static_cast<std::int64_t>(id.number().value_or(std::ssize(catalogue.categories))),
                    .name = member(members, "name").string(),
                    .native = CocoCategory{json, id}};
  for (const JsonView name : member(members, "keypoints").elements()) category.keypoints.push_back(name.string());
  for (const JsonView slot : member(members, "flip_idx").elements())
    category.flip_index.push_back(static_cast<int>(std::clamp(slot.number().value_or(-1), -1.0, 1e9)));

  if (category.flip_index.empty()) {
    category.flip_index = infer_flip_index(category.keypoints);
    category.flip_is_inferred = true;
    return category;
  }
  if (category.keypoints.empty()) category.keypoints.resize(category.flip_index.size());
  if (!is_flip_index(category.flip_index, category.keypoints.size()))
    throw wrong_record(catalogue, json, "category", "flip_idx must list each keypoint once, and swap them in pairs");
  return category;
}

// Files of one dataset may number their categories differently, so a later file's go by name.
void read_categories(CocoCatalogue& catalogue, Categories& table) {
  const bool is_first = table.empty();
  const std::vector<JsonView> all = member(catalogue.rest, "categories").elements();
  std::set<std::string> parents;
  for (const JsonView json : all) parents.insert(member(json.members(), "supercategory").string());
  for (const JsonView json : all) {
    Category category = read_category(json, catalogue);
    check_class_name(category.name, catalogue.origin);
    const JsonMembers members = json.members();
    category.is_heading =
        category.id == 0 && member(members, "supercategory").string() == "none" && parents.contains(category.name);
    CategoryRef known = is_first ? nullptr : table.with_id(*category.id);
    if (known && known->name != category.name) {
      category.id = 1 + *std::ranges::max(table.all(), {}, [](const CategoryRef& one) { return *one->id; })->id;
      category.native = CocoCategory{json, {}};
      known = nullptr;
    }
    if (!is_first && !known) known = table.named(category.name);
    catalogue.categories.emplace(coco_id(member(members, "id")), known ? known : table.add(std::move(category)));
  }
}

void read_images(JsonView images, JsonView annotations, CocoCatalogue& catalogue) {
  std::unordered_map<std::string, std::size_t> places;
  for (const JsonView json : images.elements()) {
    const JsonMembers members = json.members();
    const JsonView id = member(members, "id"), file_name = member(members, "file_name");
    if (id.is_null() || !file_name.is_string())
      throw wrong_record(catalogue, json, "image", "needs an id and a file_name");
    if (!places.emplace(coco_id(id), catalogue.images.size()).second)
      throw wrong_record(catalogue, json, "image", "the id is a duplicate: another image has it too");
    catalogue.images.push_back({json, coco_id(id), file_name.string()});
  }
  for (const JsonView json : annotations.elements()) {
    const JsonMembers members = json.members();
    if (!member(members, "segments_info").is_null())
      throw wrong_record(catalogue, json, "annotation", "panoptic JSON is not read; give its PNG files with --masks");
    const std::string id = coco_id(member(members, "image_id"));
    const auto place = places.find(id);
    if (place == places.end())
      throw wrong_record(catalogue, json, "annotation", fmt::format("its image_id is {}, which no image has", id));
    catalogue.images[place->second].annotations.push_back(json);
  }
}

}  // namespace

std::string CocoCatalogue::place_of(JsonView record, std::string_view kind) const {
  const JsonView id = member(record.members(), "id");
  const auto offset = static_cast<std::size_t>(record.text().data() - text.data());
  const std::string_view before = std::string_view{text}.substr(offset - offset % block_bytes, offset % block_bytes);
  return fmt::format("{}:{}: {}{}", origin, first_lines[offset / block_bytes] + std::ranges::count(before, '\n'), kind,
                     id.is_null() ? "" : " " + coco_id(id));
}

std::shared_ptr<CocoCatalogue> parse_coco(std::string document, std::string_view origin, Categories& table) {
  auto result =
      std::make_shared<CocoCatalogue>(CocoCatalogue{.text = std::move(document), .origin = std::string{origin}});
  CocoCatalogue& catalogue = *result;
  const std::string_view text = catalogue.text;
  std::int64_t line = 1;
  for (std::size_t at = 0; at < text.size(); at += block_bytes)
    catalogue.first_lines.push_back(std::exchange(line, line + std::ranges::count(text.substr(at, block_bytes), '\n')));
  try {
    catalogue.rest = JsonView::parse(text).members();
  } catch (const InputError& error) {
    throw InputError{fmt::format("{}: {}", origin, error.what())};
  }
  const JsonView images = member(catalogue.rest, "images"), annotations = member(catalogue.rest, "annotations");
  if (!images.is_array() || !(annotations.is_array() || annotations.is_null()))
    throw InputError{fmt::format("{}: is not COCO JSON, which has a list of images and one of annotations", origin)};
  std::erase_if(catalogue.rest, [](const auto& one) { return one.key == "images" || one.key == "annotations"; });

  read_categories(catalogue, table);
  read_images(images, annotations, catalogue);
  return result;
}

std::string coco_id(JsonView json) {
  std::string id = json.string();
  if (!json.is_string() && id.ends_with(".0")) id.resize(id.size() - 2);
  return id;
}

}  // namespace augmill
