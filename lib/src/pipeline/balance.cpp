#include "pipeline/balance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "augmill/error.hpp"

namespace augmill {
namespace {

void equalise(std::span<BalancedItem> items, const BalanceRules& rules) {
  std::map<std::string_view, std::vector<BalancedItem*>> by_class;
  std::int64_t largest = 0;
  for (BalancedItem& item : items) {
    if (item.classes.size() > 1)
      throw UsageError{
          fmt::format("the recipe: /balance/per_class: is for images of one class each, but {} has both {} and {}\n"
                      "  repeat_threshold balances those of several",
                      item.name, item.classes[0], item.classes[1])};
    if (item.classes.empty()) continue;
    auto& members = by_class[item.classes.front()];
    members.push_back(&item);
    largest = std::max(largest, std::ssize(members) * item.outputs);
  }

  const std::int64_t wanted = rules.per_class == BalanceRules::as_largest ? largest : rules.per_class;
  for (auto& [name, members] : by_class) {
    std::ranges::stable_sort(members, {}, [](const BalancedItem* item) { return item->key.with("balance").bits(); });
    const std::int64_t count = std::ssize(members);
    for (std::int64_t rank = 0; BalancedItem * item : members) {
      const std::int64_t outputs = wanted / count + (rank++ < wanted % count ? 1 : 0);
      item->outputs = static_cast<int>(std::clamp<std::int64_t>(outputs, rules.undersample ? 0 : 1, 1'000'000'000));
    }
  }
}

// The repeat factors of LVIS. What is left of a fraction of a copy is the chance of one more.
void repeat_rare(std::span<BalancedItem> items, double threshold, int copies) {
  std::map<std::string_view, double> counts;
  for (const BalancedItem& item : items)
    for (const std::string& name : item.classes) ++counts[name];
  for (BalancedItem& item : items) {
    double factor = 1;
    for (const std::string& name : item.classes)
      factor = std::max(factor, std::sqrt(threshold * static_cast<double>(items.size()) / counts[name]));
    item.outputs += static_cast<int>(std::min(copies * factor + item.key.with("balance").uniform(), 1e9)) - copies;
  }
}

}  // namespace

void balance(std::span<BalancedItem> items, const Recipe& recipe) {
  if (recipe.balance->per_class != 0)
    equalise(items, *recipe.balance);
  else
    repeat_rare(items, recipe.balance->repeat_threshold, recipe.copies);
}

}  // namespace augmill
