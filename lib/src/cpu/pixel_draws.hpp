#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "plan/effects.hpp"

// What effects draw for each pixel, which is the same at every depth.

namespace augmill::cpu {

using Quantiles = std::array<double, 4096>;

// Equally likely values of the unit normal distribution, in order.
const Quantiles& normal_quantiles();

// Calls `move(x, y, from_x, from_y)` for each pixel.
template <class Move>
void for_each_scattered(const Scatter& effect, Size size, const Move& move) {
  // Equally likely offsets, so that a pixel costs one draw and no rounding.
  constexpr std::size_t choices = 4096;
  std::array<int, choices> offsets{};
  for (std::size_t i = 0; i < choices; ++i)
    offsets[i] = static_cast<int>(std::lround(effect.reach * ((2 * static_cast<double>(i) + 1) / choices - 1)));

  for (int y = 0; y < size.height; ++y) {
    const RandomKey row = effect.key.with(y);
    for (int x = 0; x < size.width; ++x) {
      const std::uint64_t bits = row.with(x).bits();
      move(x, y, std::clamp(x + offsets[bits % choices], 0, size.width - 1),
           std::clamp(y + offsets[bits / choices % choices], 0, size.height - 1));
    }
  }
}

// Calls `brighten(x, y, hits)` for each pixel whose Poisson draw is not 0. `deviation` is of the lightness, on 0 to 1.
template <class Brighten>
void for_each_speck(const Speckle& effect, Size size, double deviation, const Brighten& brighten) {
  const double rate = effect.strength * deviation, chance_of_none = std::exp(-rate);
  constexpr int most_hits = 16;  // The rate is 1 at most.
  for (int y = 0; y < size.height; ++y) {
    const RandomKey row = effect.key.with(y);
    for (int x = 0; x < size.width; ++x) {
      int hits = 0;
      for (double rest = row.with(x).uniform(), chance = chance_of_none; rest >= chance && hits < most_hits;) {
        rest -= chance;
        chance *= rate / ++hits;
      }
      if (hits > 0) brighten(x, y, hits);
    }
  }
}

}  // namespace augmill::cpu
