#include "pipeline/named_classes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "annotation/keypoint_symmetry.hpp"
#include "recipe/location.hpp"

namespace augmill {

namespace {

Categories known_categories(const DatasetInfo& info, const CategorySet& found) {
  Categories known = info.categories;
  for (const auto& [key, category] : found)
    if (!known.named(category->name)) known.add(*category);
  return known;
}

// By its name in the legend; or where there is none, by its number.
std::optional<MaskValue> mask_value_of(const std::string& name, const DatasetInfo& info) {
  if (info.legend->has_names() && (info.legend->is_complete || info.legend->value_named(name)))
    return info.legend->value_named(name);
  std::uint16_t value = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), value);
  const bool is_number = error == std::errc{} && end == name.data() + name.size();
  return info.kind == LabelKind::masks && is_number ? std::optional<MaskValue>{value} : std::nullopt;
}

std::vector<std::string> names_in_masks(const DatasetInfo& info) {
  std::vector<std::string> names;
  for (const auto& [id, name] : info.legend->names()) names.push_back(name);
  return names;
}

void require_class(const std::string& name, const Categories& known, const DatasetInfo& info,
                   const std::string& pointer) {
  constexpr std::size_t most_listed = 30;
  if (info.kind == LabelKind::masks ? mask_value_of(name, info).has_value() : known.named(name) != nullptr) return;
  const std::vector<std::string> in_masks = names_in_masks(info);
  std::vector<std::string_view> names;
  if (info.kind == LabelKind::masks)
    names.assign(in_masks.begin(), in_masks.end());
  else
    for (const CategoryRef& category : known.all()) names.push_back(category->name);
  const std::string nearest = suggestion(name, names);
  names.resize(std::min(names.size(), most_listed));
  throw Location{"the recipe", pointer}.error(
      fmt::format("there is no class {}", in_quotes(name)),
      info.kind == LabelKind::none ? "No labels were read from INPUT. Name their format with --labels."
      : names.empty()              ? "The dataset has no class names, so refer to the classes by their numbers."
                                   : fmt::format("{}The classes include: {}.", nearest, listed(names)));
}

}  // namespace

void check_class_names(const PipelineNeeds& needs, const DatasetInfo& info, const CategorySet& found) {
  const Categories known = known_categories(info, found);
  for (const auto& [name, pointer] : needs.class_names) require_class(name, known, info, pointer);
}

std::shared_ptr<const MirrorPairs> find_mirror_pairs(const LabelRules& rules, const DatasetInfo& info,
                                                     const CategorySet& found) {
  const Categories known = known_categories(info, found);
  std::vector<std::string> names = names_in_masks(info);
  for (const CategoryRef& category : known.all()) names.push_back(category->name);
  const auto swapping = rules.mirror_pairs ? *rules.mirror_pairs : infer_mirror_pairs(names);
  if (swapping.empty() && (rules.mirror_pairs || std::ranges::none_of(names, names_a_side))) return nullptr;
  MirrorPairs pairs{.are_inferred = !rules.mirror_pairs};
  for (const auto& [one, other] : swapping) {
    if (rules.mirror_pairs)
      for (const std::string& name : {one, other}) require_class(name, known, info, "/labels/mirror_pairs");
    if (info.kind != LabelKind::masks && known.named(one) && known.named(other))
      pairs.categories.insert({{one, known.named(other)}, {other, known.named(one)}});
    const auto a = mask_value_of(one, info), b = mask_value_of(other, info);
    if (!a || !b) {
      if (info.has_masks && (!info.legend->has_names() || a || b)) pairs.unknown_in_masks = {one, other};
      continue;
    }
    pairs.mask_values.insert({{*a, *b}, {*b, *a}});
    for (const auto& [value, of_mask] : info.legend->classes)  // A class may have several values.
      if (of_mask.name == one || of_mask.name == other) pairs.mask_values.emplace(value, of_mask.name == one ? *b : *a);
  }
  return std::make_shared<const MirrorPairs>(std::move(pairs));
}

}  // namespace augmill
