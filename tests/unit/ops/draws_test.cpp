// What holds for every operator in the registry, on its own example.

#include <algorithm>
#include <cmath>
#include <set>

#include "catch.hpp"
#include "lower.hpp"
#include "ops/registry.hpp"
#include "recipe/example.hpp"

using namespace augmill;
using namespace augmill::testing;

namespace {

constexpr int copies_drawn = 40;

std::vector<std::string> example_steps() {
  std::vector<std::string> steps;
  steps.reserve(ops::registry.size());
  for (const ops::Entry& entry : ops::registry) steps.push_back(example_step(entry.name, entry.make()->declare()));
  return steps;
}

// Every value that the copies record under `name`.
std::set<double> recorded_values(const Recipe& recipe, std::string_view name) {
  std::set<double> values;
  for (int copy = 0; copy < copies_drawn; ++copy)
    for (const SampledStep& step : sample_plan(recipe, "a.png", copy, rgb_input).steps)
      for (const auto& [key, value] : step.values) {
        if (key != name) continue;
        if (const auto* integer = std::get_if<std::int64_t>(&value)) values.insert(static_cast<double>(*integer));
        if (const auto* real = std::get_if<double>(&value)) values.insert(*real);
      }
  return values;
}

bool lies_in(Rect rect, Size size) {
  return rect.x >= 0 && rect.y >= 0 && rect.width > 0 && rect.height > 0 && rect.right() <= size.width &&
         rect.bottom() <= size.height;
}

}  // namespace

TEST_CASE("a Plan depends on its key, and not on what was drawn before") {
  for (const std::string& step : example_steps()) {
    INFO(step);
    const Recipe used = recipe_of(step);
    for (int copy = 0; copy < 8; ++copy) {
      sample_plan(used, "other.png", copy, gray_input);
      CHECK((sample_plan(used, "a.png", copy, rgb_input).plan ==
             sample_plan(recipe_of(step), "a.png", copy, rgb_input).plan));
    }
  }
}

TEST_CASE("the seed, the name and the copy each change the key") {
  Recipe recipe = recipe_of(R"({"op": "gaussian_noise"})");
  const Plan first = sample_plan(recipe, "a.png", 0, rgb_input).plan;
  CHECK((sample_plan(recipe, "b.png", 0, rgb_input).plan != first));
  CHECK((sample_plan(recipe, "a.png", 1, rgb_input).plan != first));
  recipe.seed = 1;
  CHECK((sample_plan(recipe, "a.png", 0, rgb_input).plan != first));
}

TEST_CASE("drawn values vary, within their ranges and on their strides") {
  int ranges = 0;
  for (const std::string& step : example_steps()) {
    const Recipe recipe = recipe_of(step);
    for (const Parameter& parameter : recipe.pipeline->steps.front().declaration.parameters) {
      const auto* field = std::get_if<Range*>(&parameter.field);
      if (field == nullptr || !**field || (*field)->low == (*field)->high) continue;
      const Range& range = **field;
      const std::set<double> values = recorded_values(recipe, parameter.name);
      if (values.empty()) continue;  // Recorded as the rectangles that it led to, which are checked below.
      ++ranges;
      INFO(step << ": " << std::string{parameter.name});
      CHECK(values.size() > 1);
      CHECK(*values.begin() >= range.low);
      CHECK(*values.rbegin() <= range.high);
      const auto on_stride = [&](double value) { return std::fmod(value - range.low, range.stride) == 0; };
      CHECK((range.stride == 0 || std::ranges::all_of(values, on_stride)));
    }
  }
  CHECK(ranges >= 25);
}

TEST_CASE("a range of whole numbers includes both of its ends") {
  CHECK(recorded_values(recipe_of(R"({"op": "box_blur", "kernel_size": [3, 7]})"), "kernel_size") ==
        std::set<double>{3, 5, 7});
  CHECK(recorded_values(recipe_of(R"({"op": "crop", "width": 198, "height": 9, "position": "random"})"), "x") ==
        std::set<double>{0, 1, 2});
}

TEST_CASE("drawn rectangles lie in the image, and have the sizes asked for") {
  const Recipe recipe = recipe_of(R"({"op": "cutout", "count": 3, "width": [5, 150], "height": [9, 100]},
      {"op": "random_resized_crop", "width": 8, "height": 8, "area": [0.2, 0.4], "aspect": [1, 2]})");
  for (int copy = 0; copy < copies_drawn; ++copy) {
    const Plan plan = sample_plan(recipe, "a.png", copy, rgb_input).plan;
    INFO(describe(plan));
    const auto& holes = std::get<Erase>(std::get<Effect>(plan.stages.at(0))).holes;
    CHECK(holes.size() == 3);
    for (const Rect hole : holes) {
      CHECK(lies_in(hole, rgb_input.size));
      CHECK((hole.width >= 5 && hole.width <= 150 && hole.height >= 9 && hole.height <= 100));
    }
    const Rect crop = std::get<Crop>(plan.stages.at(1)).rect;
    CHECK(lies_in(crop, rgb_input.size));
    // The margins allow for rounding the sides.
    CHECK(crop.width * crop.height / (200.0 * 120) == Approx(0.3).margin(0.105));
    CHECK(1.0 * crop.width / crop.height == Approx(1.5).margin(0.53));
  }
}

TEST_CASE("only geometric operators move pixels, and gray stays gray") {
  for (const ops::Entry& entry : ops::registry) {
    const std::string step = example_step(entry.name, entry.make()->declare());
    INFO(step);
    CHECK(output_shape(lower(step, gray_input)).channels == 1);
    if (entry.family == ops::Family::combinator || entry.family == ops::Family::mixing) continue;
    const Plan plan = lower(step);
    CHECK(!plan.stages.empty());
    for (const Stage& stage : plan.stages) {
      const bool in_place = std::holds_alternative<Recolor>(stage) || std::holds_alternative<SeparableFilter>(stage) ||
                            std::holds_alternative<Effect>(stage);
      CHECK(in_place == (entry.family != ops::Family::geometry));
    }
  }
}

TEST_CASE("each recorded step ends where its stages do") {
  const SampledPlan sampled = sample_plan(recipe_of(R"({"op": "sequence", "steps": [{"op": "affine"}, {"op": "flip"}]},
      {"op": "invert", "p": 0}, {"op": "resize", "width": 9, "height": 9, "fit": "crop"})"),
                                          "a.png", 0, rgb_input);
  std::vector<std::size_t> ends(sampled.steps.size());
  std::ranges::transform(sampled.steps, ends.begin(), &SampledStep::stages_end);
  CHECK(ends == std::vector<std::size_t>{0, 1, 3});
}
