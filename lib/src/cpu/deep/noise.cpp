#include <algorithm>
#include <cmath>

#include "cpu/deep/stages.hpp"
#include "cpu/pixel_draws.hpp"
#include "image/window.hpp"
#include "plan/samples.hpp"

// A pixel draws what it does in an 8-bit image.

namespace augmill::cpu::deep {
namespace {

Plane copy_of(const Plane& plane) {
  Plane copy = make_plane({plane.cols, plane.rows});
  plane.copyTo(copy);
  return copy;
}

}  // namespace

void retouch(const GaussianNoise& effect, Planes& image) {
  const Quantiles& quantiles = normal_quantiles();
  const double unit = range_of(image.type) / 255;
  for (std::size_t c = 0; c < image.channels.size(); ++c) {
    // One 64-bit draw has enough bits for four channels.
    const std::size_t own = effect.per_channel ? c : 0;
    const RandomKey key = own < 4 ? effect.key : effect.key.with("channels").with(own / 4);
    Plane& channel = image.channels[c] = copy_of(image.channels[c]);
    for (int y = 0; y < channel.rows; ++y) {
      const RandomKey row = key.with(y);
      for (int x = 0; x < channel.cols; ++x) {
        const double z = quantiles[(row.with(x).bits() >> 16 * (own % 4)) % quantiles.size()];
        channel(y, x) += static_cast<float>(unit * (effect.mean + effect.sigma * z));
      }
    }
  }
}

void retouch(const SaltAndPepper& effect, Planes& image) {
  const auto white = static_cast<float>(range_of(image.type));
  for (Plane& channel : image.channels) channel = copy_of(channel);
  const auto [width, height] = image.size();
  for (int y = 0; y < height; ++y) {
    const RandomKey row = effect.key.with(y);
    for (int x = 0; x < width; ++x)
      if (const double draw = row.with(x).uniform(); draw < effect.amount)
        for (Plane& channel : image.channels) channel(y, x) = draw < effect.amount * effect.salt ? white : 0;
  }
}

Plane scatter(const Scatter& effect, const Plane& in) {
  Plane out = make_plane({in.cols, in.rows});
  for_each_scattered(effect, {in.cols, in.rows},
                     [&](int x, int y, int from_x, int from_y) { out(y, x) = in(from_y, from_x); });
  return out;
}

// The lightness of HLS is the mean of a pixel's largest and least channel. Outside 0 to 1 it has no meaning, and stays.
void retouch(const Speckle& effect, Planes& image) {
  const double white = range_of(image.type);
  Plane most = image.channels.front(), least = most;
  for (Plane& channel : image.channels) {
    most = map_samples([](float a, float b) { return std::max(a, b); }, most, channel);
    least = map_samples([](float a, float b) { return std::min(a, b); }, least, channel);
    channel = copy_of(channel);
  }
  const Plane lightness = map_samples([=](double a, double b) { return (a + b) / 2 / white; }, most, least);
  double sum = 0, squares = 0;
  const std::vector<float> values = finite_samples({lightness});
  for (const float value : values) {
    const double within = std::clamp(value, 0.0F, 1.0F);
    sum += within;
    squares += within * within;
  }
  const double count = std::max(1.0, static_cast<double>(values.size())), mean = sum / count;

  for_each_speck(effect, image.size(), std::sqrt(std::max(0.0, squares / count - mean * mean)),
                 [&](int x, int y, int hits) {
                   const double from = lightness(y, x), to = std::min(1.0, from + hits * effect.strength * (1 - from));
                   if (!(from >= 0 && from < 1)) return;
                   const double gain = from > 0 ? std::min(to, 1 - to) / std::min(from, 1 - from) : 0;
                   for (Plane& channel : image.channels)
                     channel(y, x) = static_cast<float>(to * white + gain * (channel(y, x) - from * white));
                 });
}

void retouch(const Erase& effect, Planes& image) {
  const std::vector<float> fills = samples_of(effect.color, image);
  for (std::size_t c = 0; c < fills.size(); ++c) {
    const Plane& channel = image.channels[c] = copy_of(image.channels[c]);
    for (const auto& [x, y, width, height] : effect.holes) channel(cv::Rect{x, y, width, height}) = fills[c];
  }
}

}  // namespace augmill::cpu::deep
