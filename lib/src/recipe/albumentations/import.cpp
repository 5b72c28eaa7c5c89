#include "augmill/import.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "augmill/recipe.hpp"
#include "recipe/albumentations/transform.hpp"
#include "recipe/albumentations/yaml.hpp"
#include "recipe/find_operator.hpp"
#include "recipe/text.hpp"
#include "recipe/values.hpp"

namespace augmill::albumentations {
namespace {

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

const Conversion* find_conversion(std::string_view name, std::span<const Conversion> table) {
  const auto found = std::ranges::find(table, name, &Conversion::name);
  return found == table.end() ? nullptr : &*found;
}

Json with_chance(Json step, double p) {
  if (p != 1) step["p"] = Span{p, p};
  return step;
}

// Lifts the steps of a sequence that always runs into the list around it.
void append_step(Json& steps, const Json& step) {
  if (step["op"] != "sequence" || (step.contains("p") && !step["steps"].empty()))
    steps.push_back(step);
  else
    steps.insert(steps.end(), step["steps"].begin(), step["steps"].end());
}

// Leaves out what is at its default, and puts a combinator's steps last.
Json concise(const Json& step) {
  const auto op = find_operator(step["op"].get<std::string>(), {}).make();
  const Json defaults = current_value({.field = Section{op->declare().parameters}});
  Json kept;
  for (const auto& item : step.items())
    if (item.key() != "steps" && item.value() != defaults.value(item.key(), Json())) kept[item.key()] = item.value();
  if (step.contains("steps")) {
    kept["steps"] = Json::array();
    for (const Json& child : step["steps"]) kept["steps"].push_back(concise(child));
  }
  return kept;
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
      refusals_.emplace_back(error.what());
      return {sequence({})};
    }
  }

  [[nodiscard]] const std::vector<std::string>& refusals() const { return refusals_; }

 private:
  Converted convert(Transform& t) {
    if (is_among(t.name(), {"Normalize", "ToTensor", "ToTensorV2", "ToFloat", "FromFloat"})) {
      t.notice("dropped: it has no meaning for an image in a file, so keep it in the training code");
      return {sequence({}), t.number("p", 1)};
    }
    t.ignore({"mask_interpolation"});
    Converted result{.p = chance_of(t), .always_runs = t.flag("always_apply", false)};
    if (is_among(t.name(), {"Compose", "ReplayCompose", "Sequential"})) {
      read_label_settings(t);
      Json steps = Json::array();
      for (const Converted& child : children(t)) append_step(steps, child.as_saved());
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
      result.step = t.name() == "NoOp" ? sequence({}) : single(t);
    }
    t.report_unread_keys();
    return result;
  }

  static double chance_of(Transform& t) {
    // 2.x takes a missing p as 0.5, even for a resize.
    const bool usually_sure = find_conversion(t.name(), size_conversions()) != nullptr && t.name() != "RandomScale";
    const bool sure =
        t.name().ends_with("Compose") || (t.saved_before({2, 0, 0}) && (usually_sure || t.name() == "SomeOf"));
    const double p = t.number("p", sure ? 1 : 0.5);
    if (p < 0 || p > 1) t.refuse_value("p", "a number from 0 to 1");
    if (!t.has("p") && !sure && !t.flag("always_apply", false))
      t.notice("p is missing, which Albumentations takes as 0.5");
    return p;
  }

  static Json single(Transform& t) {
    for (const auto table : {size_conversions(), warp_conversions(), color_conversions(), filter_conversions()})
      if (const Conversion* conversion = find_conversion(t.name(), table)) {
        Json step = conversion->convert(t);
        // Finds a value that augmill does not take, while it can still be blamed on its transform.
        parse_recipe(one_line({{"pipeline", Json::array({step})}}), t.at().say(t.name() + ", as a recipe"));
        return step;
      }
    t.refuse("augmill has no such operator");
  }

  std::vector<Converted> children(Transform& t) {
    const Json& nodes = t.value("transforms");
    if (!nodes.is_array()) t.refuse_value("transforms", "a list");
    std::vector<Converted> converted;
    for (const Json& node : nodes) converted.push_back(convert(node, t.at() / "transforms" / converted.size()));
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
      if (!random_order && count > 1) t.notice("the picks run in the order drawn, not as listed");
      const Json pick = weighted ? weighted_pick(options) : one_of(steps);
      if (count < 0 || one_line(pick).size() * count > max_recipe_bytes)
        t.refuse_value("n", "a count that a recipe can hold");
      return sequence(Json(std::vector<Json>(count, pick)));
    }
    if (weighted && std::ranges::adjacent_find(options, std::not_equal_to{}, &Converted::p) != options.end())
      t.notice("the picks are uniform, not weighted");
    return {{"op", "some_of"},
            {"count", std::min(count, static_cast<int>(steps.size()))},
            {"random_order", random_order},
            {"steps", steps}};
  }

  static void read_label_settings(Transform& t) {
    t.ignore({"keypoint_params", "additional_targets", "is_check_shapes", "save_key", "strict"});
    if (t.has("seed")) t.context().settings["seed"] = t.value("seed");
    const Json& boxes = t.value("bbox_params");
    if (!boxes.is_object()) return;
    t.context().has_boxes = true;
    const auto limit = [&](const char* key) {
      const Json given = boxes.value(key, Json());
      return given.is_null() ? Span{} : t.as_span(given, "bbox_params");
    };
    const double width = limit("min_width").low, height = limit("min_height").low,
                 least = std::max(1.0, std::min(width, height));
    t.context().settings["labels"]["min_visibility"] = limit("min_visibility");
    if (least > 1) t.context().settings["labels"]["min_size"] = Span{least, least};
    if (width != height) t.notice("min_width and min_height become one min_size, the smaller");
    if (limit("min_area").low > 1) t.notice("min_area is ignored: see labels.min_size");
    if (limit("max_accept_ratio").low > 0) t.notice("max_accept_ratio is ignored");
  }

  Context* context_;
  std::vector<std::string> refusals_;
};

// A file that does not say is old if it has `always_apply`.
Version version_of(const Json& document, std::string_view text, const Location& at) {
  if (!document.contains("__version__"))
    return text.find("always_apply") == std::string_view::npos ? Context{}.version : Version{1, 3, 1};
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
    context.notices.push_back(
        at.say(fmt::format("the transforms fill masks with different values: all now use {}", *chosen)));
}

}  // namespace

}  // namespace augmill::albumentations

namespace augmill {

Imported import_pipeline(std::string_view bytes, std::string_view origin) {
  using namespace albumentations;
  const Location at{origin};
  const std::string text = decode_document(bytes, origin);
  const char first = text[text.find_first_not_of(" \t\r\n")];
  const Json document = first == '{' || first == '/' ? parse_json(text, origin) : parse_yaml(text, origin);
  const bool bare = document.contains("__class_fullname__");
  if (!bare && !document.contains("transform"))
    throw at.error(R"(is not an Albumentations pipeline: it has no "transform")",
                   R"(Save one with A.save(pipeline, "pipeline.json").)");

  Context context{.version = version_of(document, text, at)};
  PipelineConverter converter{context};
  const auto root = bare ? converter.convert(document, at) : converter.convert(document["transform"], at / "transform");
  if (const auto& refusals = converter.refusals(); !refusals.empty()) {
    std::string message = at.say(fmt::format("{} of its transforms cannot be converted", refusals.size()));
    for (const std::string& refusal : refusals) message += "\n  " + refusal;
    throw UsageError{message + "\n  Remove them from the file, or apply them in the training code."};
  }

  settle_mask_fill(context, at);
  Json recipe = context.settings;
  append_step(recipe["pipeline"] = Json::array(), concise(root.as_saved()));
  Imported imported{pretty(recipe), std::move(context.notices)};
  const std::string converted_origin = fmt::format("{}, as a recipe", origin);
  for (const std::string& warning : recipe_warnings(parse_recipe(imported.recipe, converted_origin)))
    imported.notices.push_back(Location{converted_origin}.say(warning));
  return imported;
}

Imported import_pipeline_file(const std::filesystem::path& file) {
  return import_pipeline(read_document(file), file.native());
}

}  // namespace augmill
