#include "recipe/albumentations/pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "augmill/recipe.hpp"
#include "recipe/albumentations/transform.hpp"
#include "recipe/text.hpp"

namespace augmill::albumentations {
namespace {

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

const Conversion* find_conversion(std::string_view name, std::span<const Conversion> table) {
  const auto found = std::ranges::find(table, name, &Conversion::name);
  return found == table.end() ? nullptr : &*found;
}

class PipelineConverter {
 public:
  explicit PipelineConverter(Context& context) : context_(&context) {}

  // A step that always runs, and the chance that was saved with it.
  struct Converted {
    Json step;
    double p = 1;  // A parent that picks among its children takes this as a weight.
    bool always_runs = false, can_be_forced = true;

    [[nodiscard]] Json as_saved() const { return with_chance(step, always_runs ? 1 : p); }
    [[nodiscard]] Json forced() const { return can_be_forced ? step : as_saved(); }
  };

  // A refusal is kept for later, so that all are told at once.
  Converted convert(const Json& node, const Location& at) {
    try {
      Transform transform{node, at, *context_};
      return convert(transform);
    } catch (const UsageError& error) {
      context_->errors.emplace_back(error.what());
      return {sequence({})};
    }
  }

 private:
  Converted convert(Transform& t) {
    if (t.name() == "ToTensor") {
      t.notice("dropped: use Normalize and ToTensorV2, or keep it in the training code");
      return {sequence({}), t.number("p", 1)};
    }
    if (const int kernel = t.whole("mask_interpolation", 0); kernel != 0 && kernel != 6)
      t.omit("mask_interpolation has no equivalent in augmill, because masks hold classes and are never blended");
    Converted result{.p = chance_of(t), .always_runs = t.flag("always_apply", false)};
    if (is_among(t.name(), {"Compose", "ReplayCompose", "Sequential"})) {
      read_compose_settings(t);
      Json steps = Json::array();
      for (const Converted& child : children(t, result.always_runs || result.p == 1))
        append_step(steps, child.as_saved());
      result.step = sequence(steps);
    } else if (t.name() == "OneOf") {
      result.step = weighted_pick(children(t));
    } else if (t.name() == "OneOrOther") {
      const std::vector<Converted> two = children(t);
      if (two.empty()) t.refuse_value("transforms", "two transforms");
      result.step = one_of(Json::array({two.front().forced(), two.back().forced()}), {result.p, 1 - result.p});
      result.always_runs = true;
    } else if (is_among(t.name(), {"SomeOf", "RandomOrder"})) {
      result.step = some_of(t);
      result.can_be_forced = picks_by_weight(t);
    } else {
      try {
        result.step = t.name() == "NoOp"             ? sequence({})
                      : is_array_transform(t.name()) ? array_step(t, result)
                                                     : single(t);
      } catch (const NoEquivalent& refusal) {
        context_->omissions.emplace_back(refusal.what());
        result.step = sequence({});  // It keeps its chance, so that the odds of its siblings stay.
        return result;
      }
    }
    t.report_unread_keys();
    return result;
  }

  static double chance_of(Transform& t) {
    // 2.x takes a missing p as 0.5, even for a resize.
    const bool usually_sure =
        find_conversion(t.name(), size_conversions()) != nullptr && t.name() != "RandomScale" && t.name() != "Mosaic";
    const bool sure = t.name().ends_with("Compose") || is_array_transform(t.name()) ||
                      (t.saved_before({2, 0, 0}) && (usually_sure || t.name() == "SomeOf"));
    const double p = t.number("p", sure ? 1 : 0.5);
    if (p < 0 || p > 1) t.refuse_value("p", "a number from 0 to 1");
    if (!t.has("p") && !sure && !t.flag("always_apply", false))
      t.notice("p is missing, which Albumentations takes as 0.5");
    return p;
  }

  [[nodiscard]] Json array_step(Transform& t, const Converted& own) const {
    if (!always_runs_ || (own.p != 1 && !own.always_runs))
      t.refuse("it does not always run, and augmill gives all arrays the same type");
    read_array_transform(t);
    return sequence({});
  }

  static Json single(Transform& t) {
    if (!t.context().mean.empty() && find_conversion(t.name(), size_conversions()) == nullptr &&
        find_conversion(t.name(), warp_conversions()) == nullptr)
      t.notice("it comes after Normalize, but augmill normalizes last, so it works on intensities from 0 to 255");
    for (const auto table :
         {size_conversions(), warp_conversions(), color_conversions(), filter_conversions(), weather_conversions()})
      if (const Conversion* conversion = find_conversion(t.name(), table)) {
        Json step = conversion->convert(t);
        // Finds a value that augmill does not take, while it can still be blamed on its transform.
        parse_recipe(one_line({{"pipeline", Json::array({step})}}), t.at().say(t.name() + ", as a recipe"));
        return step;
      }
    t.refuse("augmill has no such operator");
  }

  std::vector<Converted> children(Transform& t, bool always_run = false) {
    const Json& nodes = t.value("transforms");
    if (!nodes.is_array()) t.refuse_value("transforms", "a list");
    std::vector<Converted> converted;
    const bool of_parent = std::exchange(always_runs_, always_runs_ && always_run);
    for (const Json& node : nodes) converted.push_back(convert(node, t.at() / "transforms" / converted.size()));
    always_runs_ = of_parent;
    return converted;
  }

  // The children's chances are weights, and the one picked always runs.
  static Json weighted_pick(const std::vector<Converted>& options) {
    Json steps;
    std::vector<double> weights;
    for (const Converted& option : options) {
      if (option.p == 0) continue;
      steps.push_back(option.forced());
      weights.push_back(option.p);
    }
    return one_of(steps, weights);
  }

  // Later releases pick uniformly, and then each child obeys its own p.
  static bool picks_by_weight(const Transform& t) { return t.saved_before({2, 0, 6}); }

  Json some_of(Transform& t) {
    const std::vector<Converted> options = children(t);
    const int count = t.whole("n", 1);
    const bool weighted = picks_by_weight(t), random_order = t.name() == "RandomOrder" || t.saved_before({1, 4, 0});
    Json steps;
    for (const Converted& option : options)
      if (!weighted || option.p > 0) steps.push_back(weighted ? option.forced() : option.as_saved());
    const bool replace = t.flag("replace", t.saved_before({1, 4, 0}));
    if (steps.empty()) return sequence({});
    if (replace || count == 1) {
      if (!random_order && count > 1) t.notice("the picked transforms run in the order drawn, not in the order listed");
      const Json pick = weighted ? weighted_pick(options) : one_of(steps);
      if (count < 0 || one_line(pick).size() * count > max_recipe_bytes)
        t.refuse_value("n", "a count that a recipe can hold");
      return sequence(Json(std::vector<Json>(count, pick)));
    }
    if (weighted && std::ranges::adjacent_find(options, std::not_equal_to{}, &Converted::p) != options.end())
      t.notice("the transforms are picked with equal chance, not by their weights");
    return {{"op", "some_of"},
            {"count", std::min(count, static_cast<int>(steps.size()))},
            {"random_order", random_order},
            {"steps", steps}};
  }

  Context* context_;
  bool always_runs_ = true;  // Of the list that is being converted.
};

// A file that does not say is dated by keys that only some releases write.
Version version_of(const Json& document, std::string_view text, const Location& at) {
  const auto mentions = [&](std::string_view word) { return text.find(word) != std::string_view::npos; };
  if (!document.contains("__version__") && (mentions("ensure_safe_output") || mentions("telemetry"))) return {2, 5, 1};
  if (!document.contains("__version__")) return mentions("always_apply") ? Version{1, 3, 1} : Context{}.version;
  const Json& given = document["__version__"];
  const std::string digits = given.is_string() ? given.get<std::string>() : one_line(given);
  Version version{};
  const char *next = digits.data(), *end = next + digits.size();
  for (int& part : version) next = std::min(end - 1, std::from_chars(next, end, part).ptr) + 1;
  if (version == Version{}) throw(at / "__version__").error("expected a version, but found " + brief(given));
  return version;
}

// Each transform has a fill for masks, and a recipe has one for all. One that is not 0 was chosen on purpose.
void settle_mask_fill(Context& context, const Location& at) {
  const auto chosen = std::ranges::find_if(context.mask_fills, [](int fill) { return fill != 0; });
  if (chosen == context.mask_fills.end()) return;
  context.settings["labels"]["mask_fill"] = *chosen;
  if (std::ranges::any_of(context.mask_fills, [&](int fill) { return fill != *chosen; }))
    context.notices.push_back(at.say(
        fmt::format("the transforms fill masks with different values, but the recipe uses {} for all", *chosen)));
}

}  // namespace

bool is_pipeline(const Json& document) {
  return document.contains("__class_fullname__") || document.contains("transform");
}

Draft convert_pipeline(const Json& document, std::string_view text, const Location& at) {
  Context context;
  context.version = version_of(document, text, at);  // If an initializer throws, GCC 12 destroys the base twice.
  PipelineConverter converter{context};
  const auto root = document.contains("__class_fullname__")
                        ? converter.convert(document, at)
                        : converter.convert(document["transform"], at / "transform");
  append_step(context.steps, root.as_saved());
  settle_mask_fill(context, at);
  settle_array_type(context);
  return std::move(static_cast<Draft&>(context));
}

}  // namespace augmill::albumentations
