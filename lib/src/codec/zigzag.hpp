#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace augmill {

// Where each place along JPEG's zigzag lies in a block: 8 * row + column.
inline constexpr auto zigzag = [] {
  std::array<std::uint8_t, 64> order{};
  std::size_t place = 0;
  for (int diagonal = 0; diagonal < 15; ++diagonal) {
    for (int i = std::max(0, diagonal - 7); i <= std::min(diagonal, 7); ++i) {
      const int row = diagonal % 2 == 0 ? diagonal - i : i;
      order[place++] = static_cast<std::uint8_t>(8 * row + diagonal - row);
    }
  }
  return order;
}();

}  // namespace augmill
