#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <vector>

#include "codec/codec.hpp"
#include "image/planes.hpp"
#include "plan/colors.hpp"

// Files whose samples need not be 8-bit gray or RGB: every format but JPEG, at its full depth.

namespace augmill {

// The samples of a file, as it stores them.
struct Raster {
  cv::Mat samples;             // Interleaved, in this machine's byte order.
  bool alpha = false;          // The last channel is alpha, not premultiplied.
  std::vector<Color> palette;  // If it is not empty, the one channel holds indexes.
  int packed_bits = 0;         // 1, 2 or 4, where the file has no more for a sample; each has a byte here.
  bool white_is_zero = false;
  int transparent_index = -1;  // In the palette.
};

// Sets the type, channels and alpha that an inspected image has once it is read with these options.
void apply_read_options(EncodedImage& source, const ReadOptions& options);

// Describes a file as it is stored. Unlike read_header, it takes samples of 32 and 64 bits.
EncodedImage read_mask_header(ByteView bytes);

// From the first bytes of a .npy. A damaged file gives no cause here: it fails when it is read.
std::optional<std::string> why_array_is_no_image(ByteView start, ArrayLayout layout);

// A `region` is decoded alone only if the image has blocks: see StoredSamples::block.
Raster decode_raster(const EncodedImage& source, const std::optional<Rect>& region = {});

struct DecodedPlanes {
  Planes image;                    // As its header says, but not yet oriented.
  bool lost_transparency = false;  // Some pixel was not opaque, and alpha is gone.
};
DecodedPlanes decode_planes(const EncodedImage& source, const std::optional<Rect>& region = {});

// Stored samples, changed as the options in their header ask.
DecodedPlanes read_as(Planes image, const EncodedImage& header);

}  // namespace augmill
