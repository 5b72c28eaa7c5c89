#pragma once

#include <array>

#include "codec/huffman.hpp"
#include "codec/libjpeg.hpp"

namespace augmill {

// Puts ScanDecoder in the place of libjpeg's Huffman decoder, which is one function pointer in libjpeg's table of
// modules. libjpeg still reads and checks the tables, and does all that follows the coefficients.
class ScanHook {
 public:
  using DecodeMcu = boolean (*)(j_decompress_ptr, JBLOCKROW*);

  // Call after jpeg_start_decompress and before the first row; `callback` must lead to `next_mcu`. Only the output
  // columns from `left` to `right` get their coefficients. Does nothing unless the file is one Huffman scan, and
  // libjpeg came with the header that declares its modules.
  void install(jpeg_decompress_struct& info, DecodeMcu callback, int left, int right);

  ScanDecoder::Status next_mcu(JBLOCKROW* blocks) {
    const bool wanted = column_ >= first_column_ && column_ < end_column_;
    if (++column_ == columns_) column_ = 0;
    --mcus_left_;
    return scan_.next_mcu(wanted ? blocks : nullptr);
  }

  [[nodiscard]] bool installed() const { return columns_ > 0; }
  [[nodiscard]] bool at_end() const { return mcus_left_ <= 0; }
  [[nodiscard]] bool misnumbered() const { return installed() && scan_.misnumbered(); }

 private:
  std::array<HuffmanTable, NUM_HUFF_TBLS> dc_tables_, ac_tables_;
  std::array<McuBlock, ScanDecoder::max_blocks> layout_;
  ScanDecoder scan_;
  int column_ = 0, first_column_ = 0, end_column_ = 0, columns_ = 0;  // In MCUs.
  int mcus_left_ = 0;
};

}  // namespace augmill
