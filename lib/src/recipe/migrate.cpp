#include "recipe/migrate.hpp"

#include <utility>
#include <vector>

#include "augmill/error.hpp"
#include "augmill/recipe.hpp"
#include "util/paths.hpp"

namespace augmill {
namespace {

constexpr std::string_view stored_origin = "the manifest's recipe";

// Releases 1.0 and 1.1 stored the version of every recipe. Later ones store none.
bool is_of_release_1(const Json& stored) { return stored.contains("version"); }

// Each key whose default has changed, and the value that release 1 used where a stored recipe lacks the key.
std::vector<std::pair<Json::json_pointer, Json>> old_defaults(std::string_view input = {}) {
  using Pointer = Json::json_pointer;
  return {{Pointer{"/augment"}, "all"},
          {Pointer{"/input/alpha"}, "white"},
          {Pointer{"/input/depth"}, format_by_name(input) == OutputFormat::png ? Json(8) : Json("keep")},
          {Pointer{"/input/layout"}, "channels_last"},
          {Pointer{"/labels/mask_fill"}, 0},
          {Pointer{"/labels/mirror_pairs"}, Json::array()},
          {Pointer{"/labels/require_names"}, false},
          {Pointer{"/output/keep_unchanged"}, false},
          {Pointer{"/output/quality"}, 75}};
}

void erase_key(Json& document, const Json::json_pointer& key) {
  if (document.contains(key) && document[key.parent_pointer()].is_object())
    document[key.parent_pointer()].erase(key.back());
}

}  // namespace

void migrate_recipe(Json& document) { erase_key(document, Json::json_pointer{"/labels/read_held_out"}); }

std::string recipe_for_replay(const std::string& stored, std::string_view input) {
  parse_recipe(stored, stored_origin);  // Checks the form that the code below relies on.
  Json document = parse_json(stored, stored_origin);
  if (!is_of_release_1(document)) return stored;
  for (const auto& [key, value] : old_defaults(input))
    if (!document.contains(key)) document[key] = value;
  return document.dump();
}

bool same_recipe(const std::string& one, const std::string& other) try {
  if (one == other) return true;
  Json first = parse_json(one, stored_origin), second = parse_json(other, stored_origin);
  if (is_of_release_1(second)) std::swap(first, second);
  for (Json* recipe : {&first, &second})
    if (recipe->is_object()) recipe->erase("loader");  // It changes no file.
  // The recipe file may have left such a key out, and then it has another value today.
  if (is_of_release_1(first) && !is_of_release_1(second))
    for (const auto& [key, value] : old_defaults())
      if (!first.contains(key) || first[key] == value) {
        erase_key(first, key);
        erase_key(second, key);
      }
  return to_json(parse_recipe(first.dump())) == to_json(parse_recipe(second.dump()));
} catch (const UsageError&) {
  return false;
}

}  // namespace augmill
