#include "ops/common.hpp"
#include "ops/registry.hpp"
#include "plan/weights.hpp"

namespace augmill::ops {
namespace {

struct GaussianBlurOp final : Operator {
  Range sigma{1}, sigma_x{1}, sigma_y{1}, kernel_size, kernel_width, kernel_height;
  FillMode fill_mode = FillMode::mirror;

  Declaration declare() override {
    constexpr Limits spread{0, 150};
    return {.summary = "Blurs the image with a Gaussian kernel.",
            .example = R"("sigma": [1.5, 2.5])",
            .parameters =
                {
                    {"sigma", &sigma, "The standard deviation on both axes, in pixels.", spread},
                    {"sigma_x", &sigma_x, "The horizontal standard deviation, in pixels.", spread},
                    {"sigma_y", &sigma_y, "The vertical standard deviation, in pixels.", spread},
                    {"kernel_size", &kernel_size,
                     "The kernel's width and height. The default is 2 * ceil(3 * sigma) + 1.", kernel_limits},
                    {"kernel_width", &kernel_width, "The kernel's width, in pixels.", kernel_limits},
                    {"kernel_height", &kernel_height, "The kernel's height, in pixels.", kernel_limits},
                    blur_fill_parameter(fill_mode),
                },
            .alternatives = {{{{"sigma"}, {"sigma_x", "sigma_y"}}},
                             {{{"kernel_size"}, {"kernel_width", "kernel_height"}}}}};
  }

  void lower(PlanBuilder& builder) const override {
    const Point spread = builder.draw_axes(sigma, sigma_x, sigma_y);
    // An absent side draws 0, which asks for the size that fits the sigma.
    const Point sides = builder.draw_axes(kernel_size, kernel_width, kernel_height);
    SeparableFilter filter{taps(spread.x, sides.x), taps(spread.y, sides.y), {.mode = fill_mode}};
    if (filter.x.size() > 1 || filter.y.size() > 1) builder.add(std::move(filter));
  }

  static std::vector<double> taps(double spread, double count) {
    return gaussian_taps(spread, spread == 0 ? 1 : static_cast<int>(count));
  }
};

}  // namespace

std::unique_ptr<Operator> make_gaussian_blur() { return std::make_unique<GaussianBlurOp>(); }

}  // namespace augmill::ops
