#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "cpu/effects.hpp"

namespace augmill::cpu {
namespace {

struct ColorMoments {
  cv::Vec3d mean;          // In levels.
  cv::Matx33d covariance;  // On 0 to 1.
};

// The sums are whole numbers, and so exact.
ColorMoments color_moments(Pixels image) {
  std::int64_t r = 0, g = 0, b = 0, rr = 0, rg = 0, rb = 0, gg = 0, gb = 0, bb = 0;
  for (int y = 0; y < image.size.height; ++y)
    for (const std::uint8_t *pixel = image.row(y), *end = image.at(image.size.width, y); pixel != end; pixel += 4) {
      const std::int64_t red = pixel[0], green = pixel[1], blue = pixel[2];
      r += red, g += green, b += blue;
      rr += red * red, rg += red * green, rb += red * blue;
      gg += green * green, gb += green * blue, bb += blue * blue;
    }
  const auto mean_of = [count = static_cast<double>(image.size.area())](std::int64_t sum) {
    return static_cast<double>(sum) / count;
  };
  const cv::Vec3d mean{mean_of(r), mean_of(g), mean_of(b)};
  const cv::Matx33d products{mean_of(rr), mean_of(rg), mean_of(rb), mean_of(rg), mean_of(gg),
                             mean_of(gb), mean_of(rb), mean_of(gb), mean_of(bb)};
  return {mean, (products - mean * mean.t()) * (1.0 / (255 * 255))};
}

}  // namespace

void apply_effect(const PcaStretch& effect, const Canvas& canvas) {
  const auto [mean, covariance] = color_moments(canvas.in);
  cv::Vec3d variances;
  cv::Matx33d axes;  // In rows.
  cv::eigen(covariance, variances, axes);
  const cv::Vec3d stretches = variances.mul(cv::Vec3d{effect.weights.data()});
  const cv::Matx33d map = cv::Matx33d::eye() + axes.t() * cv::Matx33d::diag(stretches) * axes;
  const cv::Vec3d offset = mean - map * mean;

  // Rounding to 16.16 fixed point hides the last bits of the eigenvectors, in which processors may differ.
  const auto fixed = [](double value) -> std::int64_t { return std::llround(value * 65536); };
  std::array<std::array<std::int64_t, 4>, 3> rows{};
  for (int c = 0; c < 3; ++c) {
    const int from = canvas.channels == 1 ? 0 : c;
    rows[c] = {fixed(map(from, 0)), fixed(map(from, 1)), fixed(map(from, 2)), fixed(offset[from] + 0.5)};
  }
  for (int y = 0; y < canvas.in.size.height; ++y) {
    std::uint8_t* out = canvas.out.row(y);
    for (const std::uint8_t* in = canvas.in.row(y), *end = canvas.in.at(canvas.in.size.width, y); in != end;
         in += 4, out += 4)
      for (std::size_t c = 0; c < 3; ++c) {
        const auto& [r, g, b, constant] = rows[c];
        out[c] = static_cast<std::uint8_t>(
            std::clamp<std::int64_t>((r * in[0] + g * in[1] + b * in[2] + constant) >> 16, 0, 255));
      }
  }
}

}  // namespace augmill::cpu
