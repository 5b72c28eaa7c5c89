#include "recipe/sample_plan.hpp"

#include <utility>

namespace augmill {

RandomKey key_of(const Recipe& recipe, std::string_view name, const std::optional<Rect>& tile) {
  const RandomKey key = RandomKey{recipe.seed}.with(name);
  return tile ? key.with("tile").with(tile->x).with(tile->y) : key;
}

SampledPlan sample_plan(const Recipe& recipe, std::string_view name, int copy, Shape input, std::int64_t max_pixels,
                        const std::optional<Rect>& tile, DatasetAccess access) {
  const bool is_for_loader = access.epoch.has_value();
  if (!is_for_loader) access.epoch = copy;
  PlanBuilder builder{key_of(recipe, name, tile).with(static_cast<std::uint64_t>(copy)), input, max_pixels,
                      std::move(access), &recipe};
  builder.preprocess(tile);
  if (recipe.pipeline && (copy != unaugmented || is_for_loader))
    for (const Step& step : copy == unaugmented ? recipe.pipeline->validation : recipe.pipeline->steps)
      builder.run(step);
  return std::move(builder).finish();
}

}  // namespace augmill
