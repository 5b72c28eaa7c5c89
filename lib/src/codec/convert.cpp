#include "codec/convert.hpp"

#include <algorithm>
#include <cstring>

#include "image/window.hpp"

namespace augmill {
namespace {

template <class Change>
void for_each_pixel(Pixels pixels, const Change& change) {
  for (int y = 0; y < pixels.size.height; ++y) {
    const std::uint8_t* const end = pixels.at(pixels.size.width, y);
    for (std::uint8_t* pixel = pixels.row(y); pixel != end; pixel += 4) change(pixel);
  }
}

// The product of two fractions of 255, rounded.
std::uint8_t times(unsigned a, unsigned b) { return static_cast<std::uint8_t>((a * b + 127) / 255); }

}  // namespace

void spread_gray(Pixels pixels) {
  for (int y = 0; y < pixels.size.height; ++y) {
    std::uint8_t* const row = pixels.row(y);
    for (std::ptrdiff_t x = pixels.size.width - 1; x >= 0; --x) std::memset(row + 4 * x, row[x], 4);
  }
}

void flatten(Pixels pixels, Alpha rule) {
  bool on_black = rule == Alpha::automatic;
  for (int y = 0; on_black && y < pixels.size.height; ++y)
    for_each_pixel(pixels.crop({0, y, pixels.size.width, 1}), [&](const std::uint8_t* pixel) {
      on_black &=
          pixel[3] <= least_visible_alpha * 255 || std::min({pixel[0], pixel[1], pixel[2]}) >= least_white * 255;
    });
  for_each_pixel(pixels, [=](std::uint8_t* pixel) {
    if (pixel[3] == 255) return;
    for (int c = 0; c < 3; ++c) pixel[c] = on_black ? times(pixel[c], pixel[3]) : 255 - times(255 - pixel[c], pixel[3]);
  });
}

bool is_opaque(Pixels pixels) {
  for (int y = 0; y < pixels.size.height; ++y) {
    std::uint8_t all = 255;
    for (int x = 0; x < pixels.size.width; ++x) all &= pixels.at(x, y)[3];
    if (all != 255) return false;
  }
  return true;
}

void inks_to_rgb(Pixels pixels) {
  for_each_pixel(pixels, [](std::uint8_t* pixel) {
    for (int c = 0; c < 3; ++c) pixel[c] = times(pixel[c], pixel[3]);
  });
}

void reduce_to_luma(Pixels pixels) {
  // 0.299, 0.587 and 0.114 in 16 bits, as libjpeg has them.
  for_each_pixel(pixels, [](std::uint8_t* pixel) {
    std::memset(pixel, (19595 * pixel[0] + 38470 * pixel[1] + 7471 * pixel[2] + 32768) >> 16, 4);
  });
}

}  // namespace augmill
