#include "pipeline/balance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "augmill/error.hpp"

namespace augmill {
namespace {

void equalise(std::span<BalancedPiece> pieces, const BalanceRules& rules) {
  std::map<std::string_view, std::vector<BalancedPiece*>> by_class;
  std::int64_t largest = 0;
  for (BalancedPiece& piece : pieces) {
    if (piece.classes.size() > 1)
      throw UsageError{
          fmt::format("the recipe: /balance/per_class: is for images of one class each, but {} has both {} and {}\n"
                      "  repeat_threshold balances those of several",
                      piece.name, piece.classes[0], piece.classes[1])};
    if (piece.classes.empty()) continue;
    auto& members = by_class[piece.classes.front()];
    members.push_back(&piece);
    largest = std::max(largest, std::ssize(members) * piece.outputs);
  }

  const std::int64_t wanted = rules.per_class == BalanceRules::as_largest ? largest : rules.per_class;
  for (auto& [name, members] : by_class) {
    std::ranges::stable_sort(members, {}, [](const BalancedPiece* piece) { return piece->key.with("balance").bits(); });
    const std::int64_t count = std::ssize(members);
    for (std::int64_t rank = 0; BalancedPiece * piece : members) {
      const std::int64_t outputs = wanted / count + (rank++ < wanted % count ? 1 : 0);
      piece->outputs = static_cast<int>(std::clamp<std::int64_t>(outputs, rules.undersample ? 0 : 1, 1'000'000'000));
    }
  }
}

// The repeat factors of LVIS. What is left of a fraction of a copy is the chance of one more.
void repeat_rare(std::span<BalancedPiece> pieces, double threshold, int copies) {
  std::map<std::string_view, double> counts;
  for (const BalancedPiece& piece : pieces)
    for (const std::string& name : piece.classes) ++counts[name];
  for (BalancedPiece& piece : pieces) {
    double factor = 1;
    for (const std::string& name : piece.classes)
      factor = std::max(factor, std::sqrt(threshold * static_cast<double>(pieces.size()) / counts[name]));
    piece.outputs += static_cast<int>(std::min(copies * factor + piece.key.with("balance").uniform(), 1e9)) - copies;
  }
}

}  // namespace

void balance(std::span<BalancedPiece> pieces, const Recipe& recipe) {
  if (recipe.balance->per_class != 0)
    equalise(pieces, *recipe.balance);
  else
    repeat_rare(pieces, recipe.balance->repeat_threshold, recipe.copies);
}

}  // namespace augmill
