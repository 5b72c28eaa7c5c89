#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "cpu/effects.hpp"

namespace augmill::cpu {
namespace {

// Densities are sums of whole steps, so the result is the same on every processor. A step is at most 0.06 levels.
constexpr double density_steps = 4096;
constexpr auto steps_to_black = static_cast<int>(6.25 * density_steps);

struct DensityTables {
  std::array<double, 256> density_of_level{};
  std::array<std::uint8_t, steps_to_black + 1> level_of_density{};

  DensityTables() {
    for (int level = 0; level < 256; ++level) density_of_level[level] = -std::log(std::max(level / 255.0, 1e-6));
    for (int step = 0; step <= steps_to_black; ++step)
      level_of_density[step] = static_cast<std::uint8_t>(std::lround(255 * std::exp(-step / density_steps)));
  }
};

// For each input channel and level, what it adds to the density of each output channel.
using DensityShares = std::array<std::array<std::array<std::int32_t, 3>, 256>, 3>;

DensityShares density_shares(const DensityMix::Rows& rows, const DensityTables& tables) {
  DensityShares shares{};
  for (std::size_t from = 0; from < 3; ++from)
    for (std::size_t level = 0; level < 256; ++level)
      for (std::size_t to = 0; to < 3; ++to) {
        const double share = rows[to][from] * tables.density_of_level[level] + (from == 0 ? rows[to][3] : 0);
        shares[from][level][to] = static_cast<std::int32_t>(std::lround(std::clamp(share * density_steps, -7e8, 7e8)));
      }
  return shares;
}

}  // namespace

void apply_effect(const DensityMix& effect, const Canvas& canvas) {
  static const DensityTables tables;
  const DensityShares dark = density_shares(effect.dark, tables), bright = density_shares(effect.bright, tables);
  const auto bright_from = static_cast<int>(std::lround(1000 * effect.bright_from));
  for (int y = 0; y < canvas.in.size.height; ++y) {
    std::uint8_t* out = canvas.out.row(y);
    for (const std::uint8_t* in = canvas.in.row(y), *end = canvas.in.at(canvas.in.size.width, y); in != end;
         in += 4, out += 4) {
      const DensityShares& shares = 299 * in[0] + 587 * in[1] + 114 * in[2] < bright_from ? dark : bright;
      const auto &red = shares[0][in[0]], &green = shares[1][in[1]], &blue = shares[2][in[2]];
      for (std::size_t c = 0; c < 3; ++c)
        out[c] = tables.level_of_density[std::clamp(red[c] + green[c] + blue[c], 0, steps_to_black)];
    }
  }
}

}  // namespace augmill::cpu
