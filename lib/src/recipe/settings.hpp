#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "augmill/recipe.hpp"
#include "ops/operator.hpp"

// The keys of a recipe that belong to no operator.

namespace augmill {

// A recipe as its file has it. The sections that a Recipe may lack are all here, so that there is a place to read to.
struct RecipeFile {
  std::string schema;
  int version = 2;
  Recipe recipe;
  Pipeline pipeline;
  ClassRules classes = recipe.classes.value_or(ClassRules{});
  SplitRules split = recipe.split.value_or(SplitRules{});
  TileRules tile = recipe.tile.value_or(TileRules{});
  BalanceRules balance = recipe.balance.value_or(BalanceRules{});
};

// Each result points into the argument.
Declaration declare(RecipeFile& file);
std::vector<Parameter> declare(StepOptions& options);

inline Declaration declaration_of(const Section& section, std::string_view summary = {}) {
  return {.summary = summary,
          .parameters = section.parameters,
          .required = section.required,
          .alternatives = section.alternatives};
}

}  // namespace augmill
