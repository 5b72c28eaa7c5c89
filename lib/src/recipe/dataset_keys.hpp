#pragma once

#include "recipe/json.hpp"
#include "recipe/settings.hpp"

namespace augmill {

// Refuses the keys that the document's version lacks, and requires those that it needs. Throws UsageError.
void check_keys_of_version(const Json& document, int version, const Location& at);

// Checks the dataset keys that have been read against each other, and gives them to the recipe. Throws UsageError.
void settle_dataset_keys(RecipeFile& file, const Json& document, const Location& at);

}  // namespace augmill
