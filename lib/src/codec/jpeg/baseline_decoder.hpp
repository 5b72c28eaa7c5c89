#pragma once

#include <optional>
#include <vector>

#include "codec/codec.hpp"
#include "codec/jpeg/huffman.hpp"
#include "codec/jpeg/speculative_decoder.hpp"

namespace augmill {

// Decodes the scan of a sequential JPEG, and keeps its memory between images. Damage is an InputError. In a scan
// with restart markers, the intervals below the window are read only with `to_end`.
class BaselineDecoder {
 public:
  // For a JPEG whose header is `ordinary`. At full size, gives nothing if its coefficients are too far out of range to
  // be sure of libjpeg's pixels.
  std::optional<Pixels> decode(const JpegScan& scan, const DecodeRegion& window, int channels, bool to_end,
                               PixelBuffer& buffer);

  // For any other. libjpeg will make its pixels, but passes over some kinds of damage in silence.
  void check(const JpegScan& scan, const DecodeRegion& window, bool to_end);

 private:
  ScanDecoder sequential_;
  SpeculativeDecoder speculative_;
  std::vector<std::int16_t> samples_;
};

}  // namespace augmill
