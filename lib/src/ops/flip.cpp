#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct FlipOp final : Operator {
  enum class Direction : std::uint8_t { horizontal, vertical, both };
  static constexpr std::array<std::string_view, 3> direction_names{"horizontal", "vertical", "both"};

  Direction direction = Direction::horizontal;

  Declaration declare() override {
    return {.summary = "Mirrors the image.",
            .parameters = {{"direction", Choice{&direction, direction_names},
                            "`horizontal` swaps left and right, and `vertical` swaps top and bottom."}}};
  }

  void lower(PlanBuilder& builder) const override {
    builder.add(Orient{.flip_x = direction != Direction::vertical, .flip_y = direction != Direction::horizontal});
  }
};

}  // namespace

std::unique_ptr<Operator> make_flip() { return std::make_unique<FlipOp>(); }

}  // namespace augmill::ops
