#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace augmill {

// A DHT table: how many codes there are of each length from 1 to 16, and their symbols in order.
struct HuffmanSpec {
  std::array<std::uint8_t, 16> counts{};
  std::array<std::uint8_t, 256> symbols{};
  bool operator==(const HuffmanSpec&) const = default;
};

// An AC symbol is a run of zeros and a number of extra bits; a DC symbol has only the second.
struct HuffmanCode {
  int bits = 0, length = 0;
  std::uint8_t symbol = 0;

  [[nodiscard]] int run() const { return symbol >> 4; }
  [[nodiscard]] int size() const { return symbol & 15; }
  [[nodiscard]] bool ends_block() const { return size() == 0 && run() != 15; }
};

// In rising order. The caller has checked that the codes fit their lengths.
template <class Visit>
void for_each_code(const HuffmanSpec& spec, const Visit& visit) {
  for (int length = 1, bits = 0, rank = 0; length <= 16; ++length, bits *= 2)
    for (int i = 0; i < spec.counts[length - 1]; ++i) visit(HuffmanCode{bits++, length, spec.symbols[rank++]});
}

using QuantisationTable = std::array<std::uint16_t, 64>;  // Row by row.

struct ComponentTables {
  QuantisationTable quantisation{};
  HuffmanSpec dc, ac;
};

// The tables of T.81's annex K for luma and for chroma, as libjpeg scales them for a quality of 1 to 100.
std::array<ComponentTables, 2> standard_tables(int quality);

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
