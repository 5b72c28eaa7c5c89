#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "recipe/json.hpp"
#include "recipe/settings.hpp"

namespace re2 {
class RE2;
}

namespace augmill {

// The regular expression of `split.group`. Throws UsageError.
std::unique_ptr<re2::RE2> compile_group(const std::string& pattern, const Location& at);

// The kinds of `inspect` that `exclude` may list.
std::vector<std::string_view> excludable_kinds();

// Checks the dataset keys that have been read against each other, and gives them to the recipe. Throws UsageError.
void settle_dataset_keys(RecipeFile& file, const Json& document, const Location& at);

}  // namespace augmill
