#include "pipeline/named_classes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "recipe/location.hpp"

namespace augmill {

namespace {

Categories known_categories(const DatasetInfo& info, const CategorySet& surveyed) {
  Categories known = info.categories;
  for (const auto& [key, category] : surveyed)
    if (!known.named(category->name)) known.add(*category);
  return known;
}

// By its name in the legend; or where there is none, by its number.
std::optional<int> mask_value_of(const std::string& name, const DatasetInfo& info) {
  const auto& names = info.mask_names;
  if (const auto found = std::ranges::find(names, name); found != names.end())
    return static_cast<int>(found - names.begin());
  std::uint16_t value = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), value);
  const bool is_number = error == std::errc{} && end == name.data() + name.size();
  return info.kind == LabelKind::masks && is_number && value >= names.size() ? std::optional<int>{value} : std::nullopt;
}

void require_class(const std::string& name, const Categories& known, const DatasetInfo& info,
                   const std::string& pointer) {
  constexpr std::size_t most_listed = 30;
  if (info.kind == LabelKind::masks ? mask_value_of(name, info).has_value() : known.named(name) != nullptr) return;
  std::vector<std::string_view> names;
  if (info.kind == LabelKind::masks)
    names.assign(info.mask_names.begin(), info.mask_names.end());
  else
    for (const CategoryRef& category : known.all()) names.push_back(category->name);
  const std::string nearest = suggestion(name, names);
  names.resize(std::min(names.size(), most_listed));
  throw Location{"the recipe", pointer}.error(
      fmt::format("there is no class {}", in_quotes(name)),
      info.kind == LabelKind::none ? "No labels were read from INPUT; --labels says which it has."
      : names.empty()              ? "Nothing names the classes, so they go by their numbers."
                                   : fmt::format("{}Among the classes are: {}", nearest, listed(names)));
}

}  // namespace

void check_class_names(const PipelineNeeds& needs, const DatasetInfo& info, const CategorySet& surveyed) {
  const Categories known = known_categories(info, surveyed);
  for (const auto& [name, pointer] : needs.class_names) require_class(name, known, info, pointer);
}

std::shared_ptr<const MirrorPairs> find_mirror_pairs(const LabelRules& rules, Dataset& dataset,
                                                     const CategorySet& surveyed) {
  if (rules.mirror_pairs.empty()) return nullptr;
  const DatasetInfo& info = dataset.info;
  const Categories known = known_categories(info, surveyed);
  MirrorPairs pairs;
  for (const auto& [one, other] : rules.mirror_pairs) {
    for (const std::string& name : {one, other}) require_class(name, known, info, "/labels/mirror_pairs");
    if (info.kind != LabelKind::masks) pairs.categories.insert({{one, known.named(other)}, {other, known.named(one)}});
    const auto a = mask_value_of(one, info), b = mask_value_of(other, info);
    if (a && b)
      pairs.mask_values.insert({{*a, *b}, {*b, *a}});
    else if (info.has_masks)
      dataset.warnings.push_back(fmt::format(
          R"(nothing says which values of the masks are "{}" and "{}", so a mirror does not swap those)", one, other));
  }
  return std::make_shared<const MirrorPairs>(std::move(pairs));
}

}  // namespace augmill
