#pragma once

#include <algorithm>
#include <array>
#include <cstdio>  // jpeglib.h needs FILE, but does not include it.

// clang-format off: jerror.h lists some messages only if jpeglib.h came first.
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "codec/jpeg/tables.hpp"
#include "image/pixels.hpp"

#ifndef JCS_EXTENSIONS
#error "augmill needs libjpeg-turbo: other libjpegs have no RGBX pixels"
#endif

namespace augmill {

// The text of the error or warning that libjpeg is reporting.
inline std::array<char, JMSG_LENGTH_MAX> jpeg_message(j_common_ptr info) {
  std::array<char, JMSG_LENGTH_MAX> text{};
  info->err->format_message(info, text.data());
  return text;
}

inline ComponentTables tables_of(const JQUANT_TBL& quantisation, const JHUFF_TBL& dc, const JHUFF_TBL& ac) {
  const auto spec_of = [](const JHUFF_TBL& table) {
    HuffmanSpec spec{.symbols = std::to_array(table.huffval)};
    std::copy_n(table.bits + 1, spec.counts.size(), spec.counts.begin());
    return spec;
  };
  return {std::to_array(quantisation.quantval), spec_of(dc), spec_of(ac)};
}

// libjpeg takes rows as an array of pointers, and gives at most four in a call.
struct RowBatch {
  std::array<JSAMPROW, MAX_SAMP_FACTOR> rows{};
  JDIMENSION count = 0;

  RowBatch(Pixels pixels, int first) {
    for (int y = first; y < pixels.size.height && count < rows.size(); ++y) rows[count++] = pixels.row(y);
  }
};

}  // namespace augmill
