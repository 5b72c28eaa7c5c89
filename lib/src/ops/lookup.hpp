#pragma once

#include <algorithm>
#include <vector>

#include "ops/plan_builder.hpp"

namespace augmill::ops {

// Rounded and clipped.
inline Lookup::Table table_of(const Curve& curve) {
  Lookup::Table table{};
  std::visit(
      [&](const auto& formula) {
        for (int intensity = 0; intensity < 256; ++intensity)
          table[intensity] = static_cast<std::uint8_t>(std::clamp(formula(intensity, 255) + 0.5, 0.0, 255.0));
      },
      curve);
  return table;
}

// One curve for all channels, or one for each.
inline void apply_curves(PlanBuilder& builder, std::vector<Curve> curves) {
  Lookup lookup;
  for (std::size_t c = 0; c < 3; ++c) lookup.tables[c] = c < curves.size() ? table_of(curves[c]) : lookup.tables[0];
  if (builder.shape().without_alpha().is_deep()) lookup.curves = std::move(curves);
  builder.recolor(lookup);
}

inline void apply_curve(PlanBuilder& builder, const Curve& curve) { apply_curves(builder, {curve}); }

}  // namespace augmill::ops
