#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "augmill/error.hpp"
#include "augmill/recipe.hpp"
#include "ops/plan_builder.hpp"
#include "recipe/values.hpp"
#include "util/overloaded.hpp"

namespace augmill {
namespace {

constexpr double one_level = 1.0 / 255;

bool moves_visibly(const Map& map, Size size) {
  constexpr double least_pixels = 0.25;
  for (const double across : {0.0, 0.3, 0.6, 1.0})
    for (const double down : {0.0, 0.3, 0.6, 1.0}) {
      const Point from{across * size.width, down * size.height}, to = to_input(map, from);
      if (!(std::hypot(to.x - from.x, to.y - from.y) < least_pixels)) return true;
    }
  return false;
}

bool recolors_visibly(const ColorMap& map, int channels) {
  return std::visit(Overloaded{
                        [](const HsvShift& shift) {
                          return std::abs(std::remainder(shift.hue_degrees, 360)) >= 1 ||
                                 std::max({std::abs(shift.saturation - 1), std::abs(shift.value - 1),
                                           std::abs(shift.saturation_shift), std::abs(shift.value_shift)}) >= one_level;
                        },
                        [](const Lookup& lookup) {
                          for (const Lookup::Table& table : lookup.tables)
                            for (int intensity = 0; intensity < 256; ++intensity)
                              if (table[intensity] != intensity) return true;
                          return false;
                        },
                        [&](const ChannelMix& mix) {
                          for (std::size_t row = 0; row < 3; ++row)
                            for (std::size_t column = 0; column < 3; ++column)
                              if (std::abs(mix.rows[row][column] - (row == column ? 1 : 0)) >= one_level) return true;
                          return mix.channels != channels;
                        },
                    },
                    map);
}

// How much of a pixel a kernel takes from its neighbours, or adds to it.
double reach_of(const std::vector<double>& kernel) {
  double sum = 0;
  for (std::size_t tap = 0; tap < kernel.size(); ++tap)
    sum += std::abs(kernel[tap] - (tap == kernel.size() / 2 ? 1 : 0));
  return sum;
}

bool acts_visibly(const Effect& effect) {
  if (const auto* kernel = std::get_if<Convolve>(&effect)) return reach_of(kernel->weights) >= one_level;
  if (const auto* noise = std::get_if<GaussianNoise>(&effect)) return noise->sigma + std::abs(noise->mean) >= 0.5;
  if (const auto* contrast = std::get_if<ContrastAboutMean>(&effect))
    return std::abs(contrast->factor - 1) >= one_level;
  return true;
}

bool is_visible(const Stage& stage, Shape before) {
  const auto warps = [&](const Warp& warp) {
    return warp.size != before.size || moves_visibly(warp.output_to_input, warp.size);
  };
  const auto recolors = [&](const ColorMap& map) { return recolors_visibly(map, before.channels); };
  return std::visit(
      Overloaded{
          [](const Crop&) { return true; },
          [](const Pad&) { return true; },
          [](const Orient&) { return true; },
          [](const Resample&) { return true; },
          warps,
          [&](const WarpChain& chain) { return std::ranges::any_of(chain.warps, warps); },
          [&](const Recolor& recolor) { return std::ranges::any_of(recolor.maps, recolors); },
          [](const SeparableFilter& filter) { return reach_of(filter.x) + reach_of(filter.y) >= one_level; },
          [](const Effect& effect) { return acts_visibly(effect); },
      },
      stage);
}

// What a step would need for its `fill_value` to show, if it has a colour that never does.
std::string_view need_of_unused_fill(const Step& step) {
  const Json keys = current_value({.field = Section{step.declaration.parameters}});
  if (keys.value("fill_value", Json(0)) == 0) return {};
  if (step.name == "mosaic") return {};
  if (keys.value("fill_mode", "constant") != "constant") return R"("fill_mode": "constant")";
  return keys.value("fit", "pad") != "pad" ? R"("fit": "pad")" : "";
}

// Follows a sample of the shapes that an image may have, from step to step.
class StepInspector {
 public:
  using Shapes = std::vector<Shape>;

  Shapes first_shapes;  // Those that the pipeline starts from, as a partner does.

  // With `optional`, any step may be left out.
  Shapes inspect(const std::vector<Step>& steps, Shapes shapes, bool optional) {
    for (const Step& step : steps) {
      if (step.options.p == 0) {
        warn(step, "never runs: its p is 0");
        continue;
      }
      const std::vector<Step>* children = step.op->children();
      if (const std::string_view need = children == nullptr ? need_of_unused_fill(step) : ""; !need.empty())
        warn(step, fmt::format("uses its fill_value only with {}", need));
      if (const auto* of_partners = step.op->needs().partner_steps) inspect(*of_partners, first_shapes, false);
      Shapes after = children != nullptr ? inspect(*children, shapes, step.name != "sequence") : try_out(step, shapes);
      if (optional || step.options.p < 1 || step.options.epochs || !step.options.if_class.empty() ||
          !step.options.unless_class.empty())
        after.insert(after.begin(), shapes.begin(), shapes.end());
      shapes = thinned(after);
    }
    return shapes;
  }

  std::vector<std::string> take_warnings() { return std::move(warnings_); }

 private:
  static constexpr std::size_t trials = 48;

  // Keeps the narrowest and the widest, and an even sample between them.
  static Shapes thinned(Shapes shapes) {
    std::ranges::sort(shapes, {},
                      [](Shape shape) { return std::array{shape.size.width, shape.size.height, shape.channels}; });
    shapes.erase(std::ranges::unique(shapes).begin(), shapes.end());
    if (shapes.size() <= trials) return shapes;
    Shapes sample;
    for (std::size_t index = 0; index < trials; ++index)
      sample.push_back(shapes[index * (shapes.size() - 1) / (trials - 1)]);
    return sample;
  }

  Shapes try_out(const Step& step, const Shapes& shapes) {
    if (shapes.empty()) return {};
    Shapes after;
    bool visible = step.op->needs().partners > 0 || step.op->needs().objects;  // Only a dataset would tell.
    std::string failure;
    for (std::size_t trial = 0; trial < trials; ++trial) {
      const Shape before = shapes[trial % shapes.size()];
      PlanBuilder builder{RandomKey{trial}, before, std::numeric_limits<std::int64_t>::max()};
      try {
        builder.lower(step);
      } catch (const StepError& error) {
        failure = error.cause.what();
        continue;
      }
      const Plan plan = std::move(builder).finish().plan;
      visible =
          visible || std::ranges::any_of(plan.stages, [&](const Stage& stage) { return is_visible(stage, before); });
      after.push_back(output_shape(plan));
    }
    const bool size_is_known = shapes.front().size == shapes.back().size;
    if (after.empty() && size_is_known)
      warn(step, "fails whenever it runs: " + failure);
    else if (!visible && failure.empty())
      warn(step, fmt::format("has no visible effect here; check its values and their units with `augmill ops {}`",
                             step.name));
    return after;
  }

  void warn(const Step& step, std::string_view words) {
    warnings_.push_back(fmt::format("{}: {} {}", step.pointer, step.name, words));
  }

  std::vector<std::string> warnings_;
};

}  // namespace

std::vector<std::string> recipe_warnings(const Recipe& recipe) {
  if (!recipe.pipeline) return {};
  StepInspector::Shapes shapes;
  for (const Size size :
       {Size{17, 13}, Size{333, 500}, Size{500, 375}, Size{3001, 16001}, Size{16001, 3001}, Size{16001, 15001}})
    shapes.push_back({size, recipe.input.mode == ReadMode::gray ? 1 : 3});
  StepInspector inspector;
  shapes = inspector.inspect(recipe.pipeline->preprocess, shapes, false);
  inspector.first_shapes = shapes;
  inspector.inspect(recipe.pipeline->steps, shapes, false);
  inspector.inspect(recipe.pipeline->validation, shapes, false);
  std::vector<std::string> warnings = inspector.take_warnings();
  const WriteOptions &output = recipe.output, usual;
  if (output.format != OutputFormat::npy && (output.layout != usual.layout || output.dtype != usual.dtype))
    warnings.emplace_back(R"(/output: layout and dtype apply only with "format": "npy", in a loader, or in a call )"
                          "from Python");
  return warnings;
}

}  // namespace augmill
