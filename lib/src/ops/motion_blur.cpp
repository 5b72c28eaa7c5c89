#include <algorithm>
#include <cmath>

#include "ops/common.hpp"
#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct MotionBlurOp final : Operator {
  Range length{3, 7}, angle{0, 180};

  Declaration declare() override {
    return {
        .summary = "Averages along a line through each pixel, as if the camera had moved.",
        .example = R"("length": [9, 13], "angle": [10, 30])",
        .parameters = {
            {"length", &length, "The length of the line, in pixels.", {1, 255}},
            {"angle", &angle, "The angle of the line, in degrees counter-clockwise from the horizontal.", {-360, 360}},
        }};
  }

  // The line has one tap in each column, or in each row if it is steep. The two end taps count in part.
  void lower(PlanBuilder& builder) const override {
    const double pixels = builder.draw(length);
    const auto [cos, sin] = unit_vector(builder.draw(angle));
    const double major = std::max(std::abs(cos), std::abs(sin)), span = pixels * major;
    const int reach = static_cast<int>(std::ceil((span - 1) / 2));
    if (reach < 1) return;
    const auto offset = [&](int tap, double component) {
      return static_cast<int>(std::lround(tap * component / major));
    };
    const Size size{2 * std::abs(offset(reach, cos)) + 1, 2 * std::abs(offset(reach, sin)) + 1};
    Convolve line{size, std::vector<double>(size.area())};
    for (int tap = -reach; tap <= reach; ++tap) {
      const int index = (size.height / 2 - offset(tap, sin)) * size.width + size.width / 2 + offset(tap, cos);
      line.weights[index] = std::min(1.0, (span + 1) / 2 - std::abs(tap)) / span;
    }
    builder.add(std::move(line));
  }
};

}  // namespace

std::unique_ptr<Operator> make_motion_blur() { return std::make_unique<MotionBlurOp>(); }

}  // namespace augmill::ops
