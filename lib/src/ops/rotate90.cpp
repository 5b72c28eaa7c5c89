#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct Rotate90Op final : Operator {
  Range turns{0, 3};

  Declaration declare() override {
    return {
        .summary =
            "Rotates the image by quarter turns, without resampling. An odd number of turns swaps width and height.",
        .example = R"("turns": 1)",
        .parameters = {{"turns", &turns, "The number of quarter turns, counter-clockwise.", Limits::whole(-4, 4)}}};
  }

  void lower(PlanBuilder& builder) const override {
    const int count = (builder.draw_whole(turns) + 4) % 4;
    if (count != 0) builder.add(Orient{.transpose = count != 2, .flip_x = count != 1, .flip_y = count != 3});
  }
};

}  // namespace

std::unique_ptr<Operator> make_rotate90() { return std::make_unique<Rotate90Op>(); }

}  // namespace augmill::ops
