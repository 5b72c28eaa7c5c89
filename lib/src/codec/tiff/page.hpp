#pragma once

#include <cstdint>
#include <vector>

#include "codec/codec.hpp"
#include "codec/tiff/libtiff.hpp"
#include "plan/colors.hpp"

namespace augmill {

// What the tags of one page say of its pixels.
struct TiffPage {
  Size size;
  SampleType type = SampleType::u8;
  int bits = 8;     // In a sample.
  int samples = 1;  // In a pixel, with any alpha.
  int photometric = PHOTOMETRIC_MINISBLACK;
  bool alpha = false, premultiplied = false;
  bool as_rgba = false;  // CMYK, CIELAB or YCbCr, which libtiff converts.
  std::vector<Color> palette;
  bool operator==(const TiffPage&) const = default;
};

// Of the current page. Throws InputError for a kind that is not read.
TiffPage describe_page(const TiffFile& file);

// Where the pages that are images lie, without thumbnails, overviews and masks. Stops at one more than `most`.
std::vector<std::uint64_t> find_pages(TiffFile& file, int most);

}  // namespace augmill
