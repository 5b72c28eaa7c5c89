#include "augmill/recipe.hpp"

#include "augmill/error.hpp"
#include "fuzz.hpp"
#include "recipe/sample_plan.hpp"

using namespace augmill;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Recipe recipe;
  try {
    recipe = parse_recipe(as_text({data, size}));
  } catch (const UsageError&) {
    return 0;
  }
  const std::string printed = to_json(recipe);
  require(to_json(parse_recipe(printed)) == printed, "a printed recipe reads back as itself");
  try {
    sample_plan(recipe, "a.jpg", 0, {{64, 48}, 3});
    return 0;
  } catch (const InputError&) {
    return 0;
  }
}
