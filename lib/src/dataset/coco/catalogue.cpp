#include "dataset/coco/catalogue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "annotation/keypoint_symmetry.hpp"
#include "augmill/error.hpp"
#include "dataset/extra_fields.hpp"

namespace augmill {
namespace {

constexpr std::size_t block_bytes = 1 << 16;

Category read_category(JsonView json, const CocoCatalogue& catalogue) {
  const JsonMembers members = json.members();
  const JsonView id = member(members, "id"), name = member(members, "name");
  Category category{
      .id = static_cast<std::int64_t>(id.number().value_or(std::ssize(catalogue.categories))),
      .name = read_class_name(name.is_null() ? "" : name.string(), catalogue.origin, catalogue.line_of(json)),
      .native = CocoCategory{json, id}};
  for (const JsonView point : member(members, "keypoints").elements()) category.keypoints.push_back(point.string());
  for (const JsonView slot : member(members, "flip_idx").elements())
    category.flip_index.push_back(static_cast<int>(std::clamp(slot.number().value_or(-1), -1.0, 1e9)));

  if (category.flip_index.empty()) {
    category.flip_index = infer_flip_index(category.keypoints);
    return category;
  }
  if (category.keypoints.empty()) category.keypoints.resize(category.flip_index.size());
  if (!is_flip_index(category.flip_index, category.keypoints.size()))
    throw catalogue.error(json, "category", "flip_idx must list each keypoint once, and swap them in pairs");
  return category;
}

// Files of one dataset may number their categories differently, so a later file's go by name.
void read_categories(CocoCatalogue& catalogue, Categories& table) {
  const bool is_first = table.empty();
  const std::vector<JsonView> all = member(catalogue.rest, "categories").elements();
  std::set<std::string> parents;
  for (const JsonView json : all) parents.insert(member(json.members(), "supercategory").string());
  std::map<std::string, std::pair<std::string, CategoryRef>> spellings;  // The first of each clean name.
  for (const JsonView json : all) {
    Category category = read_category(json, catalogue);
    const JsonMembers members = json.members();
    const std::string spelling = member(members, "name").string();
    catalogue.changes_names |= spelling != category.name;
    category.is_heading =
        category.id == 0 && member(members, "supercategory").string() == "none" && parents.contains(category.name);
    CategoryRef known = is_first ? nullptr : table.with_id(*category.id);
    if (known && known->name != category.name) {
      category.id = 1 + *std::ranges::max(table.all(), {}, [](const CategoryRef& one) { return *one->id; })->id;
      category.native = CocoCategory{json, {}};
      known = nullptr;
    }
    if (!is_first && !known) known = table.named(category.name);
    // Two categories with the very same name are meant to be two, as ImageNet's cranes are.
    auto& [first_spelling, first] = spellings[category.name];
    if (first && first_spelling != spelling && first->keypoints.size() == category.keypoints.size()) known = first;
    if (!known) known = table.add(std::move(category));
    if (!first) std::tie(first_spelling, first) = std::pair{spelling, known};
    const auto [entry, is_new] = catalogue.categories.emplace(coco_id(member(members, "id")), known);
    if (!is_new && entry->second->name != known->name)
      throw catalogue.error(json, "category", fmt::format("the category \"{}\" has the same id", entry->second->name));
  }
}

void read_images(JsonView images, JsonView annotations, CocoCatalogue& catalogue) {
  std::unordered_map<std::string, std::size_t> places;
  for (const JsonView json : images.elements()) {
    const JsonMembers members = json.members();
    const JsonView id = member(members, "id"), file_name = member(members, "file_name");
    if (id.is_null() || !file_name.is_string()) throw catalogue.error(json, "image", "it needs an id and a file_name");
    if (!places.emplace(coco_id(id), catalogue.images.size()).second)
      throw catalogue.error(json, "image", "another image has the same id");
    catalogue.find_unmovable(members, catalogue.unmovable_fields);
    catalogue.images.push_back({json, coco_id(id), file_name.string()});
  }
  for (const JsonView json : annotations.elements()) {
    const JsonMembers members = json.members();
    if (!member(members, "segments_info").is_null())
      throw catalogue.error(json, "annotation", "augmill does not read panoptic JSON",
                            "Give its PNG files with --masks.");
    const std::string id = coco_id(member(members, "image_id"));
    const auto place = places.find(id);
    if (place == places.end())
      throw catalogue.error(json, "annotation", fmt::format("its image_id is {}, but no image has that id", id));
    catalogue.find_unmovable(members, catalogue.unmovable_fields);
    catalogue.has_rotations = catalogue.has_rotations || cvat_rotation(members).value_or(0) != 0;
    catalogue.images[place->second].annotations.push_back(json);
  }
}

}  // namespace

int CocoCatalogue::line_of(JsonView value) const {
  const auto offset = static_cast<std::size_t>(value.text().data() - text.data());
  const std::string_view before = std::string_view{text}.substr(offset - offset % block_bytes, offset % block_bytes);
  return static_cast<int>(first_lines[offset / block_bytes] + std::ranges::count(before, '\n'));
}

InputError CocoCatalogue::error(JsonView record, std::string_view kind, std::string_view message,
                                std::string hint) const {
  const JsonView id = member(record.members(), "id");
  return InputError{Diagnostic{.file = origin,
                               .line = line_of(record),
                               .message = fmt::format("{}{}: {}", kind, id.is_null() ? "" : " " + coco_id(id), message),
                               .hint = std::move(hint)}};
}

void CocoCatalogue::find_unmovable(const JsonMembers& record, std::vector<UnmovableField>& fields) const {
  const auto add = [&](const JsonView::Member& field) {
    if (holds_coordinates(field)) add_unmovable(fields, field.key, origin, [&] { return line_of(field.value); });
  };
  for (const JsonView::Member& field : record)
    if (field.key == "attributes" && field.value.is_object())
      std::ranges::for_each(field.value.members(), add);
    else if (is_extra_coco_field(field))
      add(field);
}

bool is_extra_coco_field(const JsonView::Member& one) {
  constexpr auto known =
      std::to_array<std::string_view>({"id", "image_id", "category_id", "bbox", "area", "segmentation", "iscrowd",
                                       "keypoints", "num_keypoints", "score"});
  return std::ranges::find(known, one.key) == known.end();
}

std::optional<double> cvat_rotation(const JsonMembers& annotation) {
  return member(member(annotation, "attributes").members(), "rotation").number();
}

std::shared_ptr<CocoCatalogue> parse_coco(std::string document, std::string_view origin, Categories& table,
                                          std::span<const std::string> ignored_fields) {
  auto result =
      std::make_shared<CocoCatalogue>(CocoCatalogue{.text = std::move(document), .origin = std::string{origin}});
  CocoCatalogue& catalogue = *result;
  const std::string_view text = catalogue.text;
  std::int64_t line = 1;
  for (std::size_t block = 0, end = text.find('\n'); block < text.size(); block += block_bytes) {
    for (; end < block; end = text.find('\n', end + 1)) ++line;
    catalogue.first_lines.push_back(line);
  }
  try {
    erase_members(catalogue.text, ignored_fields);
    catalogue.rest = JsonView::parse(text).members();
  } catch (const InputError& error) {
    throw InputError{error.about(origin)};
  }
  const JsonView images = member(catalogue.rest, "images"), annotations = member(catalogue.rest, "annotations");
  if (!images.is_array() || !(annotations.is_array() || annotations.is_null()))
    throw InputError{
        Diagnostic{.file = catalogue.origin,
                   .message = "the file is not COCO JSON, which needs a list of images and a list of annotations"}};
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
