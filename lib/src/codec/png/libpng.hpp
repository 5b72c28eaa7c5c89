#pragma once

#include <png.h>

#include "codec/error_trap.hpp"
#include "util/bytes.hpp"

namespace augmill {

// libpng's state for one file in memory. It reads IHDR, PLTE, tRNS and IDAT, and skips all other chunks, damaged or
// not. Its members throw InputError.
class PngReader {
 public:
  // Reads the chunks before the pixels.
  explicit PngReader(ByteView file);

  [[nodiscard]] png_structp png() const { return state_.png; }
  [[nodiscard]] png_infop info() const { return state_.info; }

  // Decodes the image into dense rows of `row_bytes`, after `set_transforms` has told libpng how to convert them.
  void read_rows(void (*set_transforms)(png_structp), std::uint8_t* rows, std::size_t row_bytes);

 private:
  struct State {
    State() = default;
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() { png_destroy_read_struct(&png, &info, nullptr); }

    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
  };

  ByteView unread_;
  ErrorTrap trap_;
  State state_;
};

}  // namespace augmill
