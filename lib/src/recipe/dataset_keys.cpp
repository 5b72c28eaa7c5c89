#include "recipe/dataset_keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <regex>

#include "ops/needs.hpp"
#include "ops/plan_builder.hpp"

namespace augmill {
namespace {

void settle_split(SplitRules& split, const Json& given, const Location& at) {
  if (!given.contains("train")) split.train = rounded(std::max(0.0, 1 - split.val - split.test));
  if (const double sum = split.train + split.val + split.test; std::abs(sum - 1) > 0.011)
    throw at.error(fmt::format("the fractions sum to {:.4g}, not to 1", sum));
  try {
    if (!split.group.empty()) static_cast<void>(std::regex{split.group});
  } catch (const std::regex_error& error) {
    throw(at / "group")
        .error(fmt::format("is not a regular expression: {}", error.what()), "The syntax is ECMAScript's.");
  }
}

// Such as noise, or a crop at a random place, which no range in the recipe shows.
bool varies_with_key(const Step& step) {
  const auto plan_for = [&](std::uint64_t seed, Size size) {
    PlanBuilder builder{RandomKey{seed}, {size}, std::numeric_limits<std::int64_t>::max()};
    builder.lower(step);
    return std::move(builder).finish().plan;
  };
  for (const Size size : {Size{101, 67}, Size{4001, 3001}, Size{2'000'003, 1'500'007}}) {
    try {
      for (std::uint64_t seed = 1; seed < 16; ++seed)
        if (plan_for(seed, size) != plan_for(0, size)) return true;
    } catch (const InputError&) {
      continue;  // The step is for other sizes.
    }
  }
  return false;
}

void refuse_randomness(const std::vector<Step>& steps, std::string_view origin) {
  for (const Step& step : steps) {
    const Location at{origin, step.pointer};
    const auto refusal = [](const Location& where, std::string_view what) {
      return where.error(fmt::format("{} is random, and nothing in preprocess may be", what),
                         "Give it one fixed value, or move the step to pipeline.");
    };
    if (step.options.p != 0 && step.options.p != 1) throw refusal(at / "p", "p");
    for (const Parameter& parameter : step.declaration.parameters)
      if (Range* const* range = std::get_if<Range*>(&parameter.field);
          range != nullptr && (*range)->low != (*range)->high)
        throw refusal(at / parameter.name, parameter.name);
    if (step.name == "sequence")
      refuse_randomness(*step.op->children(), origin);
    else if (step.op->children() != nullptr || step.op->needs().partners > 0 || step.op->needs().objects ||
             varies_with_key(step))
      throw refusal(at, step.name);
  }
}

}  // namespace

void check_keys_of_version(const Json& document, int version, const Location& at) {
  if (version > 1) return;
  for (const std::string_view key : dataset_keys)
    if (document.contains(std::string{key}))
      throw(at / key).error(fmt::format("{} is a key of version 2, and this recipe is of version 1", in_quotes(key)),
                            R"(Add "version": 2 to it.)");
  if (!document.contains("pipeline")) throw at.error("a recipe needs pipeline");
}

void settle_dataset_keys(RecipeFile& file, const Json& document, const Location& at) {
  Recipe& recipe = file.recipe;
  if (document.contains("classes")) recipe.classes = file.classes;
  if (document.contains("split")) settle_split(recipe.split.emplace(file.split), document["split"], at / "split");
  if (document.contains("tile")) recipe.tile = file.tile;
  if (document.contains("balance")) recipe.balance = file.balance;
  if (recipe.tile && file.tile.overlap >= std::min(file.tile.width, file.tile.height))
    throw(at / "tile" / "overlap").error("the overlap must be less than the width and the height");
  refuse_randomness(file.pipeline.preprocess, at.origin);
  if (needs_of(&file.pipeline).partners > max_partners)
    throw(at / "pipeline").error(fmt::format("may mix more than {} images into one, which is the limit", max_partners));
}

}  // namespace augmill
