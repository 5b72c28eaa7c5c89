#include "recipe/dataset_keys.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "augmill/diagnostic.hpp"
#include "ops/needs.hpp"
#include "ops/plan_builder.hpp"

namespace augmill {
namespace {

void settle_split(SplitRules& split, const Json& given, const Location& at) {
  if (!given.contains("train")) split.train = rounded(std::max(0.0, 1 - split.val - split.test));
  if (const double sum = split.train + split.val + split.test; std::abs(sum - 1) > 0.011)
    throw at.error(fmt::format("the fractions add up to {:.4g}, not to 1", sum));
  compile_group(split.group, at / "group");
}

void check_exclude(const std::vector<std::string>& names, const Location& at) {
  const std::vector<std::string_view> known = excludable_kinds();
  for (const std::string& name : names)
    if (std::ranges::find(known, name) == known.end())
      throw at.error(fmt::format("\"{}\" is not a kind of image that can be excluded", name),
                     fmt::format("The kinds are {}.", fmt::join(known, ", ")));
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

void refuse_randomness(const std::vector<Step>& steps, std::string_view key, std::string_view origin) {
  for (const Step& step : steps) {
    const Location at{origin, step.pointer};
    const auto refusal = [&](const Location& where, std::string_view what) {
      return where.error(fmt::format("{} is random, but {} allows only fixed values", what, key),
                         "Give it one fixed value, or move the step to pipeline.");
    };
    if (step.options.epochs)
      throw(at / "epochs").error(fmt::format("a step in {} runs in every epoch", key), "Move the step to pipeline.");
    if (step.options.p != 0 && step.options.p != 1) throw refusal(at / "p", "p");
    for (const Parameter& parameter : step.declaration.parameters)
      if (Range* const* range = std::get_if<Range*>(&parameter.field);
          range != nullptr && (*range)->low != (*range)->high)
        throw refusal(at / parameter.name, parameter.name);
    if (step.name == "sequence")
      refuse_randomness(*step.op->children(), key, origin);
    else if (step.op->children() != nullptr || step.op->needs().partners > 0 || step.op->needs().objects ||
             varies_with_key(step))
      throw refusal(at, step.name);
  }
}

}  // namespace

std::unique_ptr<re2::RE2> compile_group(const std::string& pattern, const Location& at) {
  RE2::Options options{RE2::Quiet};
  options.set_encoding(RE2::Options::EncodingLatin1);  // A file's name may be any bytes.
  auto regex = std::make_unique<RE2>(pattern, options);
  if (!regex->ok())
    throw at.error(fmt::format("this is not a valid regular expression: {}", regex->error()),
                   R"(The syntax is RE2's, which has no look-ahead and no back-references. )"
                   R"x(Capture the part that a group shares: "(.*)_frame" in place of ".*(?=_frame)".)x");
  constexpr int max_captures = 100;  // Each step of a match copies them all.
  if (regex->NumberOfCapturingGroups() > max_captures)
    throw at.error(
        fmt::format("the regular expression has more than {} capturing groups, which is the limit", max_captures),
        "Write (?:...) for brackets whose text is not needed.");
  return regex;
}

std::vector<std::string_view> excludable_kinds() {
  using enum DiagnosticKind;
  std::vector<std::string_view> names;
  for (const DiagnosticKind kind :
       {unreadable_image, malformed_label, unpaired_label, unnamed_class, duplicate, same_source, near_duplicate,
        conflicting_labels, doubled_object, blank, blurry, dark, overexposed, odd_size, tiny_object})
    names.push_back(name_of(kind));
  return names;
}

void settle_dataset_keys(RecipeFile& file, const Json& document, const Location& at) {
  Recipe& recipe = file.recipe;
  check_exclude(recipe.exclude, at / "exclude");
  if (document.contains("classes")) recipe.classes = file.classes;
  if (document.contains("split")) settle_split(recipe.split.emplace(file.split), document["split"], at / "split");
  if (document.contains("tile")) recipe.tile = file.tile;
  if (document.contains("balance")) recipe.balance = file.balance;
  if (recipe.tile && file.tile.overlap >= std::min(file.tile.width, file.tile.height))
    throw(at / "tile" / "overlap").error("the overlap must be less than the width and the height");
  refuse_randomness(file.pipeline.preprocess, "preprocess", at.origin);
  refuse_randomness(file.pipeline.validation, "loader.validation", at.origin);
  if (needs_of(&file.pipeline).partners > max_partners)
    throw(at / "pipeline")
        .error(fmt::format("the pipeline could mix more than {} images into one, which is the limit", max_partners));
}

}  // namespace augmill
