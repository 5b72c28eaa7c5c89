#pragma once

#include <array>
#include <cstdint>
#include <variant>
#include <vector>

#include "plan/curves.hpp"

// Pointwise colour maps. A gray image counts as three equal channels, and a map must leave it so unless it is a
// ChannelMix to 3 channels. On an 8-bit image each map rounds.

namespace augmill {

using Color = std::array<std::uint8_t, 3>;  // Red, green and blue.

// On the hexcone: S' = S * saturation + saturation_shift, and V likewise, both clipped to [0, 1]. Gray stays gray.
struct HsvShift {
  double hue_degrees = 0, saturation = 1, value = 1;
  double saturation_shift = 0, value_shift = 0;  // -1 to 1.
  bool operator==(const HsvShift&) const = default;
};

struct Lookup {
  using Table = std::array<std::uint8_t, 256>;
  std::array<Table, 3> tables{};  // Red, green, blue.
  // Only where the samples are not 8-bit gray or RGB: what the tables were made of, for all channels or for each.
  std::vector<Curve> curves{};
  bool operator==(const Lookup&) const = default;
};

// Output channel i is the dot product of `rows[i]` and the pixel, clipped. With one channel, all rows are equal.
struct ChannelMix {
  std::array<std::array<double, 3>, 3> rows{};
  int channels = 3;
  bool operator==(const ChannelMix&) const = default;
};

using ColorMap = std::variant<HsvShift, Lookup, ChannelMix>;

inline constexpr std::array<double, 3> gray_weights{0.2989, 0.587, 0.114};

}  // namespace augmill
