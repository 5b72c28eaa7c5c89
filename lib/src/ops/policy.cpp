#include "ops/policy.hpp"

#include <cmath>

#include "ops/common.hpp"
#include "ops/lookup.hpp"

namespace augmill::ops {
namespace {

enum class Operation : std::uint8_t {
  identity,
  shear_x,
  shear_y,
  translate_x,
  translate_y,
  rotate,
  brightness,
  color,
  contrast,
  sharpness,
  posterize,
  solarize,
  autocontrast,
  equalize,
};

// Multiplies the distance of each pixel from Pillow's SMOOTH filter.
Convolve away_from_smooth(double factor) {
  Convolve kernel{{3, 3}, std::vector(9, (1 - factor) / 13)};
  kernel.weights[4] = factor + (1 - factor) * 5 / 13;
  return kernel;
}

Homography turned_about_centre(Size size, double degrees) {
  const auto [cos, sin] = unit_vector(degrees);
  const double x = size.width / 2.0, y = size.height / 2.0;
  return Homography::translation(x, y) * Homography{{cos, -sin, 0, sin, cos, 0, 0, 0, 1}} *
         Homography::translation(-x, -y);
}

// `amount` runs from -1 to 1.
void apply_operation(PlanBuilder& builder, Operation operation, double amount, const PolicyLimits& limits,
                     const WarpOptions& options) {
  const auto warp = [&](const Homography& output_to_input) { options.warp(builder, output_to_input, builder.size()); };
  const double factor = 1 + amount * limits.factor;
  const auto cleared = static_cast<int>(std::lround(std::abs(amount) * limits.bits_lost));
  const double threshold = rounded(255 * (1 - std::abs(amount)));
  switch (operation) {
    case Operation::identity: break;
    case Operation::shear_x: warp({{1, amount * limits.shear, 0, 0, 1, 0, 0, 0, 1}}); break;
    case Operation::shear_y: warp({{1, 0, 0, amount * limits.shear, 1, 0, 0, 0, 1}}); break;
    case Operation::translate_x: warp(Homography::translation(-std::trunc(amount * limits.shift.x), 0)); break;
    case Operation::translate_y: warp(Homography::translation(0, -std::trunc(amount * limits.shift.y))); break;
    case Operation::rotate: warp(turned_about_centre(builder.size(), amount * limits.degrees)); break;
    case Operation::brightness: apply_curve(builder, LinearCurve{factor}); break;
    case Operation::color:
      if (builder.shape().channels == 3) builder.recolor(away_from_gray(factor));
      break;
    case Operation::contrast: builder.add(ContrastAboutMean{factor}); break;
    case Operation::sharpness: builder.add(away_from_smooth(factor)); break;
    case Operation::posterize: apply_curve(builder, PosterizeCurve{8 - cleared}); break;
    case Operation::solarize: apply_curve(builder, SolarizeCurve{threshold}); break;
    case Operation::autocontrast: builder.add(AutoContrast{}); break;
    case Operation::equalize: builder.add(Equalize{}); break;
  }
}

}  // namespace

void apply_policy(PlanBuilder& builder, int count, int magnitude, const PolicyLimits& limits,
                  const WarpOptions& options) {
  std::vector<double> picks, signs;
  for (int index = 0; index < count; ++index) {
    const int picked = pick_whole(builder.key("picks").with(index), 0, static_cast<int>(Operation::equalize));
    const double sign = builder.key("signs").with(index).uniform() < 0.5 ? -1 : 1;
    apply_operation(builder, static_cast<Operation>(picked), sign * magnitude / top_magnitude, limits, options);
    picks.push_back(picked);
    signs.push_back(sign);
  }
  builder.record("picks", std::move(picks));
  builder.record("signs", std::move(signs));
}

}  // namespace augmill::ops
