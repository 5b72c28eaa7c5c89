#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "codec/jpeg/scan.hpp"

// Entropy decoding of a sequential JPEG scan (ITU T.81, F.2.2), from its start to its end. It takes every such scan,
// and it alone says what is damaged; SpeculativeDecoder is quicker on those that it takes.

namespace augmill {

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

class ScanDecoder final : public McuSource {
 public:
  // `scan` must outlive the decoding.
  void start(const JpegScan& scan);

  // Both throw InputError at damage.
  McuRun decode(int most) override;
  void skip(int count) override;

  // Whether a restart marker has had the wrong number, so that intervals may have been lost.
  [[nodiscard]] bool misnumbered() const { return misnumbered_; }

 private:
  template <bool Store>
  void next_mcu(std::int16_t* blocks);
  void start_interval();

  const JpegScan* scan_ = nullptr;
  std::array<HuffmanTable, 4> dc_tables_, ac_tables_;
  std::array<std::optional<ComponentTables>, 4> built_from_;
  std::array<std::size_t, JpegScan::max_blocks> table_of_block_{};
  ScanWindow window_;
  std::size_t position_ = 0;  // In bits. An MCU may overrun the window, and is caught afterwards.
  int left_in_interval_ = 0, next_restart_ = 0;
  bool misnumbered_ = false;
  std::array<std::uint16_t, 4> dc_{};  // By component. Unsigned, since corrupt data may overflow it.
  std::vector<std::int16_t> coefficients_;
};

}  // namespace augmill
