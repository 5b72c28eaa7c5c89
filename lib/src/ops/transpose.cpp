#include "ops/draft.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct TransposeOp final : Operator {
  Declaration declare() override { return {.summary = "Swaps rows and columns."}; }
  void lower(Draft& draft) const override { draft.add(Orient{.transpose = true}); }
};

}  // namespace

std::unique_ptr<Operator> make_transpose() { return std::make_unique<TransposeOp>(); }

}  // namespace augmill::ops
