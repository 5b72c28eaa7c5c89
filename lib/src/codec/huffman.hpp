#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "util/bytes.hpp"

// Entropy decoding of a sequential JPEG scan (ITU T.81, F.2.2). It is two thirds of libjpeg-turbo's time, and the part
// that neither a smaller scale nor a crop can avoid, so it has this faster stand-in. The coefficients are the same.

namespace augmill {

// A DHT table: how many codes there are of each length from 1 to 16, and their symbols in order.
// The caller has checked that the codes fit their lengths.
struct HuffmanSpec {
  std::span<const std::uint8_t, 16> counts;
  std::span<const std::uint8_t, 256> symbols;
};

// A code and the extra bits after it, which give a coefficient.
struct HuffmanStep {
  std::uint8_t length = 0;   // Of both together; 0 if there is no such code.
  std::uint8_t advance = 0;  // How far along the zigzag the coefficient lies.
  std::uint16_t mask = 0;    // Of the extra bits.
};

// Two steps for one look-up, whose latency is what limits a decoder. The first is short enough to know its value.
struct HuffmanPair {
  HuffmanStep both;
  std::int16_t first_value = 0;
  std::uint16_t first_advance = 0;
};

class HuffmanTable {
 public:
  static constexpr int index_bits = 10;

  void build_dc(const HuffmanSpec& spec);
  void build_ac(const HuffmanSpec& spec);

  // `bits` holds the next bits of the scan, from the top down.
  [[nodiscard]] HuffmanStep step(std::uint64_t bits) const;
  [[nodiscard]] const HuffmanPair& pair(std::uint64_t bits) const { return pairs_[bits >> (64 - index_bits)]; }

 private:
  std::array<HuffmanStep, 1 << index_bits> short_steps_;
  std::array<HuffmanPair, 1 << index_bits> pairs_;

  // For longer codes. By length: the first 16 bits that lie past its codes, and what turns a code into its rank.
  std::array<std::uint32_t, 17> limits_{};
  std::array<int, 17> offsets_{};
  std::array<HuffmanStep, 256> ranked_steps_;
};

// One block's place in an MCU.
struct McuBlock {
  int component = 0;
  const HuffmanTable* dc = nullptr;
  const HuffmanTable* ac = nullptr;
  bool needs_ac = true;  // Not at an eighth of the size, nor for the chroma of an image read as gray.
};

class ScanDecoder {
 public:
  enum class Status : std::uint8_t { ok, truncated, corrupt };
  static constexpr std::size_t max_blocks = 10;  // In an MCU.
  using Block = std::int16_t[64];                // NOLINT(*-avoid-c-arrays): it is libjpeg's type.

  // `data` starts with the scan's coded bytes, and may go on past them. `layout` must outlive the decoding.
  void start(ByteView data, std::span<const McuBlock> layout, int restart_interval);

  // Decodes the next MCU into blocks that hold zeros, or only passes over it if `blocks` is null.
  Status next_mcu(Block* const* blocks);

  // Whether a restart marker has had the wrong number, so that intervals may have been lost.
  [[nodiscard]] bool misnumbered() const { return misnumbered_; }

 private:
  static constexpr std::size_t window_bytes = 8192;
  static constexpr std::size_t max_mcu_bytes = 256 * max_blocks;  // A step takes at most 31 bits.

  void start_interval();
  bool pass_restart_marker();
  void top_up();

  ByteView unread_;
  std::span<const McuBlock> layout_;
  int restart_interval_ = 0, left_in_interval_ = 0, next_restart_ = 0;
  bool misnumbered_ = false;
  std::array<std::uint16_t, 4> dc_{};  // By component. Unsigned, since corrupt data may overflow it.

  // The coded bytes without their stuffing, so that reading bits needs no checks. An MCU may overrun `filled_`, and is
  // caught afterwards.
  std::array<std::uint8_t, window_bytes + max_mcu_bytes + 16> window_{};
  std::size_t filled_ = 0;    // In bytes.
  std::size_t position_ = 0;  // In bits.
  bool at_marker_ = false;    // Or at the end of the data: the window holds all that is left of the interval.
};

}  // namespace augmill
