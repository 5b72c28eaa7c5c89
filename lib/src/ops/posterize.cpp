#include "ops/lookup.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct PosterizeOp final : Operator {
  Range bits{4};

  Declaration declare() override {
    return {.summary = "Clears the low bits of each level.",
            .example = R"("bits": 2)",
            .parameters = {{"bits", &bits, "How many high bits stay.", Limits::whole(0, 8)}}};
  }

  void lower(Draft& draft) const override {
    const int cleared = 8 - draft.draw_whole(bits);
    if (cleared > 0) apply_curve(draft, [&](int level) { return level >> cleared << cleared; });
  }
};

}  // namespace

std::unique_ptr<Operator> make_posterize() { return std::make_unique<PosterizeOp>(); }

}  // namespace augmill::ops
