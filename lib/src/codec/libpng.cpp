#include "codec/libpng.hpp"

#include <zlib.h>

#include <algorithm>
#include <new>

namespace augmill {
namespace {

ErrorTrap& escape_of(png_structp png) { return *static_cast<ErrorTrap*>(png_get_error_ptr(png)); }

[[noreturn]] void on_png_read_error(png_structp png, const char* message) {
  const bool cut = std::string_view(message).ends_with("Not enough image data");
  if (cut) escape_of(png).fail("truncated: the PNG's data ends before its last pixel");
  escape_of(png).fail("corrupt PNG: ", message);
}

[[noreturn]] void on_png_write_error(png_structp png, const char* message) {
  escape_of(png).fail("cannot encode the PNG: ", message);
}

void ignore_png_warning(png_structp /*png*/, const char* /*message*/) {}

void take_png_bytes(png_structp png, png_bytep target, std::size_t count) {
  ByteView& unread = *static_cast<ByteView*>(png_get_io_ptr(png));
  if (count > unread.size()) png_error(png, "Not enough image data");
  std::copy_n(unread.data(), count, target);
  unread = unread.subspan(count);
}

void append_png_bytes(png_structp png, png_bytep bytes, std::size_t count) {
  Bytes& file = *static_cast<Bytes*>(png_get_io_ptr(png));
  bool enough = true;
  try {
    file.insert(file.end(), bytes, bytes + count);
  } catch (const std::bad_alloc&) {
    enough = false;
  }
  if (!enough) png_error(png, "not enough memory");
}

}  // namespace

PngReader::PngReader(ByteView file) : unread_(file) {
  png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  info_ = png_create_info_struct(png_);
  if (info_ == nullptr) {
    png_destroy_read_struct(&png_, nullptr, nullptr);
    throw std::bad_alloc();
  }
  png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
  png_set_error_fn(png_, static_cast<ErrorTrap*>(this), on_png_read_error, ignore_png_warning);
  png_set_read_fn(png_, &unread_, take_png_bytes);
  png_set_crc_action(png_, PNG_CRC_ERROR_QUIT, PNG_CRC_QUIET_USE);
}

PngReader::~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

PngWriter::PngWriter(Bytes& file) {
  png_ = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  info_ = png_create_info_struct(png_);
  if (info_ == nullptr) {
    png_destroy_write_struct(&png_, nullptr);
    throw std::bad_alloc();
  }
  file.clear();
  png_set_error_fn(png_, static_cast<ErrorTrap*>(this), on_png_write_error, ignore_png_warning);
  png_set_write_fn(png_, &file, append_png_bytes, [](png_structp) {});
  // Filtered photographs have few repeats but runs, so searching for others costs much and gains little.
  png_set_compression_level(png_, Z_BEST_SPEED);
  png_set_compression_strategy(png_, Z_RLE);
}

PngWriter::~PngWriter() { png_destroy_write_struct(&png_, &info_); }

}  // namespace augmill
