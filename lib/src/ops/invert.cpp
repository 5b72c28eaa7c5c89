#include "ops/lookup.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct InvertOp final : Operator {
  Declaration declare() override { return {.summary = "Takes each level to 255 - level."}; }

  void lower(Draft& draft) const override {
    apply_curve(draft, [](int level) { return 255 - level; });
  }
};

}  // namespace

std::unique_ptr<Operator> make_invert() { return std::make_unique<InvertOp>(); }

}  // namespace augmill::ops
