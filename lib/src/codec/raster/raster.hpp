#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <vector>

#include "codec/codec.hpp"
#include "image/planes.hpp"
#include "plan/colors.hpp"

// Files whose samples need not be 8-bit gray or RGB: all of TIFF, BMP and .npy, and PNG and WebP at their full depth.

namespace augmill {

// The samples of a file, as it stores them.
struct Raster {
  cv::Mat samples;             // Interleaved, in this machine's byte order.
  bool alpha = false;          // The last channel is alpha, not premultiplied.
  std::vector<Color> palette;  // If it is not empty, the one channel holds indexes.
  int packed_bits = 0;         // 1, 2 or 4, where the file has no more for a sample; each has a byte here.
  bool white_is_zero = false;
};

// Sets the type, channels and alpha that an inspected image has once it is read with these options.
void settle_samples(EncodedImage& source, const ReadOptions& options);

// Describes a file as it is stored. Unlike read_header, it takes a GIF and 32-bit integers.
EncodedImage read_mask_header(ByteView bytes);

// From the first bytes of a .npy. A damaged file gives no cause here: it fails when it is read.
std::optional<std::string> why_array_is_no_image(ByteView start, ArrayLayout layout);

Raster decode_raster(const EncodedImage& source);

struct DecodedPlanes {
  Planes image;                    // As its header says, but not yet oriented.
  bool lost_transparency = false;  // Some pixel was not opaque, and is now laid on white.
};
DecodedPlanes decode_planes(const EncodedImage& source);

// Stored samples, changed as the options in their header ask.
Planes read_as(Planes image, const EncodedImage& header);

// The whole of an image that is not deep once it is read.
Pixels decode_via_raster(const EncodedImage& source, PixelBuffer& buffer, bool& lost_transparency);

// `samples` are interleaved, with any alpha last. The format can hold them. Returns a part of `memory`.
ByteView encode_raster(const cv::Mat& samples, bool alpha, const WriteOptions& options, Bytes& memory);
ByteView encode_planes(const Planes& image, const WriteOptions& options, Bytes& memory);

}  // namespace augmill
