#pragma once

#include <span>
#include <string>
#include <string_view>

#include "augmill/recipe.hpp"
#include "plan/random.hpp"

namespace augmill {

// An image or a tile of one split.
struct BalancedItem {
  std::string_view name;  // For messages.
  RandomKey key;
  std::span<const std::string> classes;
  int outputs = 0;  // A kept original is one of them.
};

// Changes `outputs` from what `copies` gives to what the recipe's `balance` does. Throws UsageError.
void balance(std::span<BalancedItem> items, const Recipe& recipe);

}  // namespace augmill
