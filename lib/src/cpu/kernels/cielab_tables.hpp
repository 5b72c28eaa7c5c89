#pragma once

#include <array>
#include <cmath>
#include <cstdint>

// The curves of cpu/kernels/cielab.hpp. Each is worked out in the precision that makes it round as OpenCV's does.

namespace augmill::kernels {

template <std::size_t Count, class Formula>
std::array<std::int32_t, Count> rounded_table(const Formula& formula) {
  std::array<std::int32_t, Count> table{};
  for (int i = 0; i < std::ssize(table); ++i) table[i] = static_cast<std::int32_t>(std::lrint(formula(i)));
  return table;
}

// Linear light runs from 0 to 8 * 255, and CIELAB's f from 0 to 2^15.
struct ToLabTables {
  static constexpr int white = 8 * 255;

  std::array<std::int32_t, 256> linear = rounded_table<256>([](int i) {
    const double v = i / 255.0;
    return white * (v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4));
  });
  std::array<std::int32_t, white + 1> f = rounded_table<white + 1>([](int i) {
    const float t = 1.0F / white * static_cast<float>(i);
    const double root = std::cbrt(double{t});
    const auto nearest = static_cast<float>(root), truncated = nearest > root ? std::nextafter(nearest, 0.0F) : nearest;
    return 32768 * (t < 216.0F / 24389 ? std::fma(t, 841.0F / 108, 16.0F / 116) : truncated);
  });
};

// Here f and Y run from 0 to 2^14, and linear light to 2^12.
struct FromLabTables {
  static constexpr int one = 1 << 14;

  // By lightness: its f, and its Y in the upper 16 bits.
  std::array<std::int32_t, 256> f_and_y = rounded_table<256>([](int i) {
    const float f = static_cast<float>(i * 100 * one) / (255 * 116) + 16.0F * one / 116;
    const float y = i <= 20 ? static_cast<float>(i * one * 180) / (17 * 24389) : f * f * f / (1.0F * one * one);
    return std::lrint(f) | std::lrint(y) << 16;
  });
  std::array<std::int32_t, 4096> encoded = rounded_table<4096>([](int i) {
    const double v = i / 4096.0;
    return 255 * (v <= 0.0031308 ? 12.92 * v : 1.055 * std::pow(v, 1 / 2.4) - 0.055);
  });
};

}  // namespace augmill::kernels
