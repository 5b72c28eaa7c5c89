#pragma once

#include <algorithm>

#include "ops/draft.hpp"

namespace augmill::ops {

// `curve` takes a level to a number, which is rounded and clipped.
template <class Curve>
Lookup::Table table_of(const Curve& curve) {
  Lookup::Table table{};
  for (int level = 0; level < 256; ++level)
    table[level] = static_cast<std::uint8_t>(std::clamp(curve(level) + 0.5, 0.0, 255.0));
  return table;
}

// The same curve for every channel.
template <class Curve>
void apply_curve(Draft& draft, const Curve& curve) {
  const Lookup::Table table = table_of(curve);
  draft.recolor(Lookup{{table, table, table}});
}

}  // namespace augmill::ops
