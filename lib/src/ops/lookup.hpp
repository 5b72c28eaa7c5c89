#pragma once

#include <algorithm>

#include "ops/plan_builder.hpp"

namespace augmill::ops {

// `curve` takes an intensity to a number, which is rounded and clipped.
template <class Curve>
Lookup::Table table_of(const Curve& curve) {
  Lookup::Table table{};
  for (int intensity = 0; intensity < 256; ++intensity)
    table[intensity] = static_cast<std::uint8_t>(std::clamp(curve(intensity) + 0.5, 0.0, 255.0));
  return table;
}

// The same curve for every channel.
template <class Curve>
void apply_curve(PlanBuilder& builder, const Curve& curve) {
  const Lookup::Table table = table_of(curve);
  builder.recolor(Lookup{{table, table, table}});
}

}  // namespace augmill::ops
