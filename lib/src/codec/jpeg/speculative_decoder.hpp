#pragma once

#include <array>
#include <memory>
#include <vector>

#include "codec/jpeg/kernels/huffman_decode.hpp"
#include "codec/jpeg/scan.hpp"

namespace augmill {

// Decodes several stretches of one scan at once. Nothing says where in the bits an MCU starts, but a Huffman decoder
// that starts anywhere soon falls into step. So each later stretch begins at a guess, found that way, and is kept only
// if the stretch before it ends exactly there.
//
// It gives up at anything unusual, damaged or not, and leaves the verdict to ScanDecoder.
class SpeculativeDecoder final : public McuSource {
 public:
  // False if it does not take this scan, which must outlive the decoding. It aims to stop after `needed` MCUs.
  [[nodiscard]] bool start(const JpegScan& scan, int needed);

  McuRun decode(int most) override;
  void skip(int count) override;

  [[nodiscard]] bool gave_up() const { return gave_up_; }

 private:
  // What one stream has decoded.
  struct Stretch {
    std::int16_t* begin = nullptr;  // Of its buffer.
    std::size_t dirty_bytes = 0;
    int count = 0, given = 0;  // In MCUs.
  };

  bool prepare_tables(const JpegScan& scan);
  std::span<kernels::Stream> plan_streams(std::span<kernels::Stream> streams);
  void decode_stretches();

  const JpegScan* scan_ = nullptr;
  std::unique_ptr<HuffmanLookup> tables_;
  JpegScan tables_for_;  // Most files share the standard tables.
  std::vector<std::int16_t> memory_;
  std::array<Stretch, kernels::most_streams> stretches_;
  std::size_t current_ = 0;
  ScanWindow window_;
  std::size_t position_ = 0;  // In bits: where the last stretch that was kept ends.
  int needed_ = 0, decoded_ = 0;
  std::array<std::uint16_t, 3> dc_{};  // By component. Unsigned, since corrupt data may overflow it.
  bool gave_up_ = false;
};

}  // namespace augmill
