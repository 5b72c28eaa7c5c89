#include "recipe/draw.hpp"

#include "ops/draft.hpp"

namespace augmill {

Drawing draw(const Recipe& recipe, std::string_view name, int copy, Shape input, std::int64_t max_pixels) {
  Draft draft{RandomKey{recipe.seed}.with(name).with(static_cast<std::uint64_t>(copy)), input, max_pixels};
  if (recipe.pipeline)
    for (const Step& step : recipe.pipeline->steps) draft.run(step);
  return std::move(draft).finish();
}

}  // namespace augmill
