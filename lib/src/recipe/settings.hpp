#pragma once

#include <string>
#include <vector>

#include "augmill/recipe.hpp"
#include "ops/operator.hpp"

// The keys of a recipe that belong to no operator.

namespace augmill {

// A recipe as its file has it.
struct RecipeFile {
  std::string schema;
  int version = 1;
  Recipe recipe;
  Pipeline pipeline;
};

// Each result points into the argument.
Declaration declare(RecipeFile& file);
std::vector<Parameter> declare(StepOptions& options);

}  // namespace augmill
