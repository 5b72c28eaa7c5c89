#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "plan/plan.hpp"

namespace augmill {

using SampledValue = std::variant<std::int64_t, double, std::vector<double>>;

// One operator that ran, with the values drawn for it. Values that the recipe fixes are not repeated.
struct SampledStep {
  std::string_view op;
  std::string id;  // Unique in the recipe.
  std::vector<std::pair<std::string_view, SampledValue>> values;
  std::size_t stages_end = 0;  // The Plan's stages before this index complete the step.
};

class Partner;
struct SampledPlan;

// Which object of an output: its source and its record.
using ObjectKey = std::pair<int, std::size_t>;

// Another image, laid over this one between two stages. Every mixing operator lowers to these.
struct Paste {
  std::shared_ptr<const Partner> partner;
  std::shared_ptr<const SampledPlan> sampled;  // Takes the partner to the size of `place`.
  Rect place;                                  // Inside the image.
  double opacity = 1;

  // Where one object is pasted, and not all of the rectangle.
  std::vector<std::vector<Point>> polygons;  // From the corner of `place`.
  ObjectKey object;
  double feather = 0;

  std::size_t stage = 0, step = 0;  // How many of each come before it.
};

struct SampledPlan {
  Plan plan;
  std::vector<SampledStep> steps;
  std::vector<Paste> pastes;  // In order.
  int missed_crops = 0;       // Those that could not keep the objects that they were asked to.
  int constant_borders = 0;   // Borders that would have repeated objects, and are constant instead.
};

}  // namespace augmill
