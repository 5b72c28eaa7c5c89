#pragma once

#include <array>
#include <cstdint>

#include "codec/jpeg/kernels/forward_dct.hpp"

// From quantised coefficients to the bits of a baseline JPEG scan, not yet stuffed.

namespace augmill::kernels {

// What to write ahead of a coefficient's extra bits, by table, run of zeros and number of those bits. A run of over 15
// includes its ZRL codes. The last coefficient always has an entry: with no extra bits, it is the end of the block.
struct CodeBook {
  static constexpr int dc_run = 63;  // Longer than any real one.
  static constexpr int index(int table, int run, int size) { return table << 10 | run << 4 | size; }

  std::array<std::uint64_t, 2048> codes;    // Moved up to make room for the extra bits.
  std::array<std::uint32_t, 2048> lengths;  // With the extra bits.
};

// Most significant bit first. The last, partial byte is written too, but `next` stays on it.
struct ScanBits {
  std::uint8_t* next = nullptr;
  std::uint64_t pending = 0;  // In the low `count` bits.
  unsigned count = 0;         // Under 8.
};

// A coefficient takes at most 27 bits, and eight bytes are written at a time.
inline constexpr std::size_t most_tile_bytes = most_tile_blocks * 256;

// The blocks hold DC differences. With `dc_only`, their other coefficients count as zeros.
void encode_blocks(const std::int16_t* blocks, int mcus, McuShape shape, bool dc_only, const CodeBook& book,
                   ScanBits& out);

}  // namespace augmill::kernels
