#pragma once

#include <cstdint>
#include <span>

#include "codec/jpeg/huffman_lookup.hpp"

// Runs the machines of codec/jpeg/huffman_lookup.hpp. An entry waits a dozen cycles for the one before it, and the
// other streams fill that time.

namespace augmill::kernels {

inline constexpr std::size_t most_streams = 4;

// It stops with the MCU in which it reaches `end`, or comes near `limit`.
struct Stream {
  std::size_t position = 0, end = 0;     // In bits.
  std::uintptr_t cursor = 0, limit = 0;  // The buffer goes on for three MCUs after `limit`.
};

// Without `store`, the cursors are only counted, and need no buffers.
void run_streams(const HuffmanLookup& tables, const std::uint8_t* bytes, std::span<Stream> streams, bool store);

}  // namespace augmill::kernels
