#pragma once

#include <array>
#include <cstdint>

#include "codec/jpeg/scan.hpp"

// Huffman decoding as a machine without branches, so that several can run interleaved.
//
// Its state is the next bits and a cursor: the address of the last coefficient written, in a buffer of zeros where an
// MCU takes a power of two of blocks. The cursor's low bits thus say where in the MCU it is, and select a table; the
// next bits select an entry in it. Every entry does the same:
//
//   store `first_value` at cursor + first_advance
//   cursor += advance - 1
//   store the next `length` bits plus `bias` at the cursor, and drop those bits
//   cursor |= end_mask
//
// That covers a DC difference, one or two AC coefficients, the end of a block, and the jump over an MCU's unused
// blocks. A long code takes two entries: the first drops its leading ones and leaves the cursor odd, which selects a
// table of the rest.
//
// Nothing is checked on the way. But DC differences are stored with a mark, and every kind of damage leaves some block
// without it.

namespace augmill {

struct alignas(8) HuffmanEntry {
  std::uint8_t length, first_advance, advance, end_mask;  // The last three are in bytes.
  std::int16_t first_value, bias;
};

struct HuffmanLookup {
  static constexpr int most_entry_bits = 19;  // Three fit in the 57 bits of one load.
  static constexpr int most_mcu_bytes = 1024;
  static constexpr int mark = 0x4000;
  static bool is_marked(std::int16_t value) { return value > mark / 2; }

  // By the cursor's low bits: where its table starts in `entries`. Modulo 64, that is also the shift which makes an
  // index of the next 64 bits.
  std::array<std::uint16_t, most_mcu_bytes> select;
  std::array<HuffmanEntry, 24576> entries;
  int mcu_bytes;

  // For a scan of 1, 3, 4 or 6 blocks an MCU. False if its codes are too unusual.
  [[nodiscard]] bool build(const JpegScan& scan);
};

}  // namespace augmill
