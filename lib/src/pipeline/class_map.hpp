#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "annotation/annotations.hpp"
#include "augmill/recipe.hpp"

namespace augmill {

struct Dataset;

// Tells the categories of a dataset apart.
using CategoryKey = std::pair<std::optional<std::int64_t>, std::string>;
using CategorySet = std::map<CategoryKey, CategoryRef>;

inline CategoryKey key_of(const Category& category) { return {category.id, category.name}; }

// What each class is called in OUTPUT.
class ClassRenamer {
 public:
  explicit ClassRenamer(ClassRules rules);

  // Nothing if the class is removed.
  [[nodiscard]] std::optional<std::string> operator()(const std::string& name) const;

 private:
  ClassRules rules_;  // With its lists sorted.
};

// From the categories of INPUT to those of OUTPUT.
class ClassMap {
 public:
  // They are numbered from `first_id`, or keep their ids without it. Throws UsageError if a rule names no category.
  // For joined datasets, all the categories of one name become one, which has the keypoints that any of them has.
  ClassMap(const CategorySet& categories, const ClassRules& rules, std::optional<int> first_id, const Dataset& dataset);

  [[nodiscard]] const Categories& categories() const { return output_; }
  [[nodiscard]] std::uint64_t hash() const { return hash_; }

  // Each removes what has no place in OUTPUT. Throws InputError for a category that the map was not made with.
  void apply(Annotations& annotations) const;
  void apply(std::vector<CategoryRef>& classes) const;

 private:
  [[nodiscard]] CategoryRef find(const Category& category) const;

  Categories output_;
  CategorySet map_;  // Null for one that is removed.
  std::uint64_t hash_ = 0;
  bool joins_;
};

}  // namespace augmill
