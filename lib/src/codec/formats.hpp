#pragma once

#include "codec/codec.hpp"
#include "codec/sides.hpp"

// What each format gives to codec.cpp.
//   inspect_*  describes the file as it is stored, before the caller's ReadOptions.
//   decode_*   gives RGBX, with any alpha laid on white. PNG and WebP are always decoded whole.
//   write_*    returns a part of `memory`, which it may grow.

namespace augmill {

class ScanHook;

Source inspect_jpeg(ByteView file);
Pixels decode_jpeg_window(const Source& source, const Window& window, ScanHook& hook, PixelBuffer& buffer);
ByteView write_jpeg(Pixels pixels, int channels, const WriteOptions& options, Bytes& memory);

Source inspect_png(ByteView file);
Pixels decode_png(const Source& source, PixelBuffer& buffer);
ByteView write_png(Pixels pixels, int channels, Bytes& memory);

Source inspect_webp(ByteView file);
Pixels decode_webp(const Source& source, PixelBuffer& buffer);
ByteView write_webp(Pixels pixels, int quality, Bytes& memory);

ByteView write_npy(Pixels pixels, int channels, const WriteOptions& options, Bytes& memory);

}  // namespace augmill
