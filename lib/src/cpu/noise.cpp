#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

#include "cpu/effects.hpp"
#include "cpu/pixel_draws.hpp"

namespace augmill::cpu {
namespace {

constexpr std::size_t quantile_count = std::tuple_size_v<Quantiles>;

// Each is found by Newton's method from the one before.
Quantiles find_quantiles() {
  Quantiles quantiles{};
  double z = 0;
  for (std::size_t i = quantile_count / 2; i < quantile_count; ++i) {
    const double tail = (static_cast<double>(quantile_count - i) - 0.5) / quantile_count;
    for (int step = 0; step < 5; ++step)
      z += (std::erfc(z / std::numbers::sqrt2) / 2 - tail) * std::exp(z * z / 2) * std::sqrt(2 * std::numbers::pi);
    quantiles[i] = z;
    quantiles[quantile_count - 1 - i] = -z;
  }
  return quantiles;
}

}  // namespace

const Quantiles& normal_quantiles() {
  static const Quantiles quantiles = find_quantiles();
  return quantiles;
}

void apply_effect(const GaussianNoise& effect, const Canvas& canvas) {
  std::array<std::int16_t, quantile_count> offsets{};
  std::ranges::transform(normal_quantiles(), offsets.begin(), [&](double z) {
    return cv::saturate_cast<std::int16_t>(std::clamp(effect.mean + effect.sigma * z, -255.0, 255.0));
  });

  // One 64-bit draw has enough bits for the three channels of a pixel.
  const int bits_apart = effect.per_channel && canvas.channels == 3 ? 16 : 0;
  for (int y = 0; y < canvas.in.size.height; ++y) {
    const RandomKey row = effect.key.with(y);
    for (int x = 0; x < canvas.in.size.width; ++x) {
      const std::uint8_t* in = canvas.in.at(x, y);
      std::uint8_t* out = canvas.out.at(x, y);
      std::uint64_t bits = row.with(x).bits();
      for (int c = 0; c < 3; ++c, bits >>= bits_apart)
        out[c] = static_cast<std::uint8_t>(std::clamp(in[c] + offsets[bits % quantile_count], 0, 255));
    }
  }
}

void apply_effect(const SaltAndPepper& effect, const Canvas& canvas) {
  canvas.in.mat().copyTo(canvas.out.mat());
  for (int y = 0; y < canvas.in.size.height; ++y) {
    const RandomKey row = effect.key.with(y);
    for (int x = 0; x < canvas.in.size.width; ++x)
      if (const double draw = row.with(x).uniform(); draw < effect.amount)
        std::memset(canvas.out.at(x, y), draw < effect.amount * effect.salt ? 255 : 0, 4);
  }
}

void apply_effect(const Erase& effect, const Canvas& canvas) {
  canvas.in.mat().copyTo(canvas.out.mat());
  for (const Rect& hole : effect.holes) canvas.out.crop(hole).mat() = to_scalar(effect.color);
}

}  // namespace augmill::cpu
