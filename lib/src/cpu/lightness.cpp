// Effects on the lightness of HLS, which is the mean of a pixel's largest and least channel.

#include <algorithm>
#include <cmath>

#include "cpu/effects.hpp"
#include "cpu/pixel_draws.hpp"

namespace augmill::cpu {
namespace {

constexpr int twice_white = 510;

int twice_lightness(const std::uint8_t* pixel) {
  return std::max({pixel[0], pixel[1], pixel[2]}) + std::min({pixel[0], pixel[1], pixel[2]});
}

// At a fixed hue and saturation, a change of lightness is one linear map for all three channels. In 16.16 fixed point.
struct LightnessChange {
  std::int64_t gain = 0, offset = 0;

  static LightnessChange between(double from, double to) {
    const auto chroma_room = [](double lightness) { return std::min(lightness, 255 - lightness); };
    to = std::min(to, 255.0);
    const double gain = chroma_room(from) > 0 ? chroma_room(to) / chroma_room(from) : 0;
    return {std::llround(gain * 65536), std::llround((to - gain * from + 0.5) * 65536)};
  }

  // The result needs no clipping: the chroma fits the room.
  void apply(const std::uint8_t* in, std::uint8_t* out) const {
    for (int c = 0; c < 3; ++c) out[c] = static_cast<std::uint8_t>((in[c] * gain + offset) >> 16);
  }
};

// On 0 to 1.
double lightness_deviation(Pixels image) {
  std::int64_t sum = 0, squares = 0;
  for (int y = 0; y < image.size.height; ++y)
    for (int x = 0; x < image.size.width; ++x) {
      const std::int64_t value = twice_lightness(image.at(x, y));
      sum += value;
      squares += value * value;
    }
  const auto count = static_cast<double>(image.size.area()), mean = static_cast<double>(sum) / count;
  return std::sqrt(std::max(0.0, static_cast<double>(squares) / count - mean * mean)) / twice_white;
}

}  // namespace

void apply_effect(const Bleach& effect, const Canvas& canvas) {
  std::array<LightnessChange, twice_white + 1> changes;
  for (int twice = 0; twice <= twice_white; ++twice) {
    const double lightness = twice / 2.0;
    changes[twice] =
        LightnessChange::between(lightness, lightness < effect.threshold ? lightness * effect.gain : lightness);
  }
  const auto [width, height] = canvas.in.size;
  for (int y = 0; y < height; ++y) {
    std::uint8_t* out = canvas.out.row(y);
    for (const std::uint8_t* in = canvas.in.row(y), *end = canvas.in.at(width, y); in != end; in += 4, out += 4)
      changes[twice_lightness(in)].apply(in, out);
  }
}

void apply_effect(const Speckle& effect, const Canvas& canvas) {
  canvas.in.mat().copyTo(canvas.out.mat());
  for_each_speck(effect, canvas.in.size, lightness_deviation(canvas.in), [&](int x, int y, int hits) {
    const double lightness = twice_lightness(canvas.in.at(x, y)) / 2.0;
    LightnessChange::between(lightness, lightness + hits * effect.strength * (255 - lightness))
        .apply(canvas.in.at(x, y), canvas.out.at(x, y));
  });
}

}  // namespace augmill::cpu
