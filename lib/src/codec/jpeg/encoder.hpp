#pragma once

#include <array>

#include "augmill/options.hpp"
#include "codec/jpeg/kernels/huffman_encode.hpp"
#include "codec/jpeg/tables.hpp"
#include "util/bytes.hpp"

namespace augmill {

// Writes baseline JPEG of one quality. The bytes are those of libjpeg-turbo with its defaults.
class JpegEncoder {
 public:
  explicit JpegEncoder(int quality);

  [[nodiscard]] int quality() const { return quality_; }

  // Replaces the contents of `file`.
  void encode(Pixels pixels, int channels, Subsampling subsampling, Bytes& file) const;

 private:
  int quality_;
  std::array<ComponentTables, 2> tables_;  // Of luma and of chroma.
  std::array<kernels::Divisors, 2> divisors_{};
  kernels::CodeBook book_{};
};

}  // namespace augmill
