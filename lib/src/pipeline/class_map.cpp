#include "pipeline/class_map.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "dataset/join/part.hpp"
#include "recipe/location.hpp"
#include "util/hash.hpp"

namespace augmill {
namespace {

void require_among(const std::set<std::string>& names, const std::string& name, std::string_view key) {
  if (names.contains(name)) return;
  constexpr std::size_t most_listed = 30;
  std::vector<std::string_view> known{names.begin(), names.end()};
  const std::string hint = suggestion(name, known);
  if (known.size() > most_listed) {
    known.resize(most_listed);
    known.emplace_back("and more");
  }
  throw Location{"the recipe", fmt::format("/classes/{}", key)}.error(
      fmt::format("there is no class {}", in_quotes(name)),
      fmt::format("{}The classes{} are: {}.", hint, key == "rename" ? "" : ", after any renaming,", listed(known)));
}

void check_rules(const CategorySet& categories, const ClassRules& rules) {
  const ClassRenamer new_name{{.rename = rules.rename}};
  std::set<std::string> before, after;
  for (const auto& [key, category] : categories) {
    before.insert(category->name);
    after.insert(*new_name(category->name));
  }
  // A rule that only cleans a name, as from "cat " to "cat", has been carried out by the reader.
  for (const auto& [name, to] : rules.rename) require_among(before, clean_class_name(name) == to ? to : name, "rename");
  for (const std::string& name : rules.keep) require_among(after, name, "keep");
  for (const std::string& name : rules.drop) require_among(after, name, "drop");
}

auto keypoint_detail(const Category& category) {
  return std::tuple{category.keypoints.size(), category.flip_index.size(),
                    !std::ranges::all_of(category.keypoints, &std::string::empty)};
}

}  // namespace

ClassRenamer::ClassRenamer(ClassRules rules) : rules_(std::move(rules)) {
  std::ranges::sort(rules_.keep);
  std::ranges::sort(rules_.drop);
}

std::optional<std::string> ClassRenamer::operator()(const std::string& name) const {
  const auto renamed = rules_.rename.find(name);
  const std::string& result = renamed == rules_.rename.end() ? name : renamed->second;
  const bool is_kept = rules_.keep.empty() || std::ranges::binary_search(rules_.keep, result);
  return is_kept && !std::ranges::binary_search(rules_.drop, result) ? std::optional{result} : std::nullopt;
}

ClassMap::ClassMap(const CategorySet& categories, const ClassRules& rules, std::optional<int> first_id,
                   const Dataset& dataset)
    : joins_(!dataset.parts.empty()) {
  check_rules(categories, rules);
  std::set<std::string> merged;  // Two classes that only happen to share a name stay apart.
  for (const auto& [name, to] : rules.rename) merged.insert(to);

  // Where the names give the order, the new ones do.
  const ClassRenamer new_name{rules};
  std::multimap<std::tuple<std::optional<std::int64_t>, double, std::string>, CategoryRef> kept;
  for (const auto& [key, category] : categories) {
    map_[key] = nullptr;
    if (const auto name = new_name(category->name))
      kept.emplace(std::tuple{category->id, order_by_number(*name, dataset.info), *name}, category);
  }
  std::map<std::string, CategoryRef> fullest;
  for (const auto& [key, category] : kept)
    if (CategoryRef& best = fullest[std::get<std::string>(key)];
        !best || keypoint_detail(*category) > keypoint_detail(*best))
      best = category;
  for (const auto& [key, category] : kept) {
    const auto& name = std::get<std::string>(key);
    CategoryRef to = joins_ || merged.contains(name) ? output_.named(name) : nullptr;
    if (to && !joins_ && to->keypoints.size() != category->keypoints.size())
      throw Location{"the recipe", "/classes/rename"}.error(
          fmt::format("the classes that are renamed to {} have different keypoints", in_quotes(name)));
    if (!to) {
      Category renamed = joins_ ? *fullest.at(name) : *category;
      renamed.name = name;
      if (first_id) renamed.id = *first_id + std::ssize(output_.all());
      to = output_.add(std::move(renamed));
    }
    map_[key_of(*category)] = to;
    hash_ = hash_of(fmt::format("{} {} {} {}", category->id.value_or(-1), category->name, to->id.value_or(-1), name),
                    hash_);
  }
}

CategoryRef ClassMap::find(const Category& category) const {
  const auto found = map_.find(key_of(category));
  if (found == map_.end())
    throw InputError{
        fmt::format("the image has the class {}, which is not one of the dataset's classes", category.name)};
  return found->second;
}

void ClassMap::apply(Annotations& annotations) const {
  std::set<std::size_t> removed;
  for (Object& object : std::exchange(annotations.objects, {})) {
    if (!object.parent) object.category = find(*object.category);  // A part's name is no class.
    if (object.category && !(object.parent && removed.contains(*object.parent))) {
      if (joins_) annotations.hash = hash_of(*object.category, annotations.hash);
      if (joins_ && object.keypoints.empty() && !object.category->keypoints.empty()) {
        object.keypoints.resize(object.category->keypoints.size());
        object.changed = true;
      }
      annotations.objects.push_back(std::move(object));
      continue;
    }
    annotations.drop(object.parent ? "with_its_object" : "class");
    removed.insert(object.record);
  }
}

void ClassMap::apply(std::vector<CategoryRef>& classes) const {
  for (const CategoryRef& before : std::exchange(classes, {}))
    if (CategoryRef after = find(*before); after && std::ranges::count(classes, after) == 0)
      classes.push_back(std::move(after));
}

}  // namespace augmill
