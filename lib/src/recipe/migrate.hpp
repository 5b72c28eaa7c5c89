#pragma once

#include <string>
#include <string_view>

#include "recipe/json.hpp"

// The only code that knows the recipes of releases 1.0 and 1.1. It rewrites their JSON before the parser sees it.
// A "stored" recipe is the one in a manifest's header, which has the defaults of its release filled in.

namespace augmill {

// Removes the keys that no longer exist from a recipe file.
void migrate_recipe(Json& document);

// Returns a recipe that makes the output of `input` as the release that stored it did. Throws UsageError.
std::string recipe_for_replay(const std::string& stored, std::string_view input);

// Whether one recipe file could have given both stored recipes, in the same release or in different ones.
bool same_recipe(const std::string& one, const std::string& other);

}  // namespace augmill
