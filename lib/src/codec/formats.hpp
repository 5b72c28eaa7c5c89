#pragma once

#include "codec/codec.hpp"
#include "codec/size_limits.hpp"

// What each format gives to codec.cpp.
//   inspect_*  describes the file as it is stored, before the caller's ReadOptions.
//   decode_*   gives RGBX, with any alpha laid on white. PNG and WebP are always decoded whole.
//   write_*    returns a part of `memory`, which it may grow.

namespace augmill {

class BaselineDecoder;

EncodedImage inspect_jpeg(ByteView file);
Pixels decode_jpeg_window(const EncodedImage& source, const DecodeRegion& window, BaselineDecoder& baseline,
                          PixelBuffer& buffer);

EncodedImage inspect_png(ByteView file);
Pixels decode_png(const EncodedImage& source, PixelBuffer& buffer);
ByteView write_png(Pixels pixels, int channels, Bytes& memory);
ByteView write_png_with_libpng(Pixels pixels, int channels, Bytes& memory);

EncodedImage inspect_webp(ByteView file);
Pixels decode_webp(const EncodedImage& source, PixelBuffer& buffer);
ByteView write_webp(Pixels pixels, int quality, Bytes& memory);

ByteView write_npy(Pixels pixels, int channels, const WriteOptions& options, Bytes& memory);

}  // namespace augmill
