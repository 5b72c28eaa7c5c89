#include <array>
#include <numeric>

#include "ops/lookup.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct RgbShiftOp final : Operator {
  Range red{0}, green{0}, blue{0};

  Declaration declare() override {
    constexpr Limits levels{-255, 255};
    return {.summary = "Adds a level to each channel. A gray picture gains the gray of the three.",
            .example = R"("red": [-40, -20], "blue": [20, 40])",
            .parameters = {
                {"red", &red, "Levels to add.", levels},
                {"green", &green, "Levels to add.", levels},
                {"blue", &blue, "Levels to add.", levels},
            }};
  }

  void lower(Draft& draft) const override {
    std::array shifts{draft.draw(red), draft.draw(green), draft.draw(blue)};
    if (draft.gray()) shifts.fill(std::inner_product(shifts.begin(), shifts.end(), gray_weights.begin(), 0.0));
    Lookup lookup;
    for (std::size_t channel = 0; channel < 3; ++channel)
      lookup.tables[channel] = table_of([&](int level) { return level + shifts[channel]; });
    draft.recolor(lookup);
  }
};

}  // namespace

std::unique_ptr<Operator> make_rgb_shift() { return std::make_unique<RgbShiftOp>(); }

}  // namespace augmill::ops
