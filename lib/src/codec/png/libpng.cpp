#include "codec/png/libpng.hpp"

#include <algorithm>
#include <new>

namespace augmill {
namespace {

ErrorTrap& trap_of(png_structp png) { return *static_cast<ErrorTrap*>(png_get_error_ptr(png)); }

[[noreturn]] void on_png_read_error(png_structp png, const char* message) {
  const bool cut = std::string_view(message).ends_with("Not enough image data");
  if (cut) trap_of(png).fail("truncated: the PNG's data ends before its last pixel");
  trap_of(png).fail("corrupt PNG: ", message);
}

void ignore_png_warning(png_structp /*png*/, const char* /*message*/) {}

void take_png_bytes(png_structp png, png_bytep target, std::size_t count) {
  ByteView& unread = *static_cast<ByteView*>(png_get_io_ptr(png));
  if (count > unread.size()) png_error(png, "Not enough image data");
  std::copy_n(unread.data(), count, target);
  unread = unread.subspan(count);
}

}  // namespace

PngReader::PngReader(ByteView file) : unread_(file) {
  if (info() == nullptr) throw std::bad_alloc();
  png_set_keep_unknown_chunks(png(), PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
  png_set_error_fn(png(), &trap_, on_png_read_error, ignore_png_warning);
  png_set_read_fn(png(), &unread_, take_png_bytes);
  png_set_crc_action(png(), PNG_CRC_ERROR_QUIT, PNG_CRC_QUIET_USE);
  trap_.call([&] { png_read_info(png(), info()); });
}

// Without png_read_end: the last row checks its own CRC, and nothing after it can change a pixel.
void PngReader::read_rows(void (*set_transforms)(png_structp), std::uint8_t* rows, std::size_t row_bytes) {
  trap_.call([&] {
    set_transforms(png());
    const int passes = png_set_interlace_handling(png());
    png_read_update_info(png(), info());
    if (png_get_rowbytes(png(), info()) != row_bytes) png_error(png(), "its chunks contradict its header");
    const std::size_t height = png_get_image_height(png(), info());
    for (int pass = 0; pass < passes; ++pass)
      for (std::size_t y = 0; y < height; ++y) png_read_row(png(), rows + y * row_bytes, nullptr);
  });
}

}  // namespace augmill
