#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "util/bytes.hpp"

// The two loops of codec/deflate.hpp that touch every byte.

namespace augmill::kernels {

// Bytes that repeat the one before them.
struct ByteRun {
  std::size_t start, length;
};

inline constexpr std::size_t least_run = 8;
inline constexpr std::size_t run_search_slack = 64;  // What may be read past the data.

void find_runs(ByteView data, std::vector<ByteRun>& runs);

// Least significant bit first. The last, partial byte is written too, but `next` stays on it.
struct DeflateBits {
  std::uint8_t* next = nullptr;
  std::uint64_t pending = 0;
  unsigned count = 0;  // Under 8.

  // At most 56 bits. Eight bytes are written.
  void put(std::uint64_t bits, unsigned length) {
    pending |= bits << count;
    count += length;
    std::memcpy(next, &pending, sizeof pending);
    next += count / 8;
    pending >>= count & 56;
    count %= 8;
  }
};

// A prefix code for deflate's literals and lengths.
struct DeflateCode {
  static constexpr int most_bits = 14;  // So four can be put at once.
  std::array<std::uint32_t, 286> bits{}, lengths{};
};

void put_literals(ByteView literals, const DeflateCode& code, DeflateBits& out);

}  // namespace augmill::kernels
