#include <algorithm>
#include <numeric>
#include <opencv2/core.hpp>

#include "cpu/effects.hpp"

namespace augmill::cpu {
namespace {

using Histogram = std::array<std::int64_t, 256>;

std::array<Histogram, 3> histograms(Pixels image) {
  std::array<Histogram, 3> counts{};
  for (int y = 0; y < image.size.height; ++y)
    for (const std::uint8_t *pixel = image.row(y), *end = image.at(image.size.width, y); pixel != end; pixel += 4) {
      const std::uint8_t r = pixel[0], g = pixel[1], b = pixel[2];
      ++counts[0][r];
      ++counts[1][g];
      ++counts[2][b];
    }
  return counts;
}

template <class Curve>
Lookup::Table tabulate(Curve curve) {
  Lookup::Table table{};
  for (int intensity = 0; intensity < 256; ++intensity)
    table[intensity] = cv::saturate_cast<std::uint8_t>(curve(intensity));
  return table;
}

// Maps each channel by a table made from its own histogram.
template <class MakeTable>
void retone(const Canvas& canvas, MakeTable make_table) {
  Lookup lookup;
  std::ranges::transform(histograms(canvas.in), lookup.tables.begin(), make_table);
  recolor(std::array{ColorMap{lookup}}, canvas.in, canvas.out, Precision::exact);
}

// The first intensity, from either end, past `ignored` pixels.
template <class Iterator>
int levels_to_skip(Iterator count, std::int64_t ignored) {
  int intensities = 0;
  for (std::int64_t seen = *count; seen <= ignored && intensities < 255; ++intensities) seen += *++count;
  return intensities;
}

}  // namespace

void apply_effect(const ContrastAboutMean& effect, const Canvas& canvas) {
  const cv::Scalar sums = cv::sum(canvas.in.mat());  // Of whole numbers, so exact in any order.
  const double gray =
      canvas.channels == 1 ? sums[0] : std::inner_product(gray_weights.begin(), gray_weights.end(), &sums[0], 0.0);
  const double mean = gray / static_cast<double>(canvas.in.size.area());
  const Lookup::Table table =
      tabulate([&](int intensity) { return intensity * effect.factor + mean * (1 - effect.factor); });
  recolor(std::array{ColorMap{Lookup{{table, table, table}}}}, canvas.in, canvas.out, Precision::exact);
}

void apply_effect(const Equalize& /*effect*/, const Canvas& canvas) {
  retone(canvas, [](Histogram counts) {
    const std::int64_t darkest = counts[levels_to_skip(counts.begin(), 0)];
    std::partial_sum(counts.begin(), counts.end(), counts.begin());
    const auto rest = static_cast<double>(counts.back() - darkest);
    return tabulate([&](int intensity) {
      return rest == 0 ? intensity : 255 * static_cast<double>(counts[intensity] - darkest) / rest;
    });
  });
}

void apply_effect(const AutoContrast& effect, const Canvas& canvas) {
  const auto ignored = static_cast<std::int64_t>(effect.cutoff * static_cast<double>(canvas.in.size.area()));
  retone(canvas, [&](const Histogram& counts) {
    const int low = levels_to_skip(counts.begin(), ignored), high = 255 - levels_to_skip(counts.rbegin(), ignored);
    return tabulate([&](int intensity) { return high <= low ? intensity : 255.0 * (intensity - low) / (high - low); });
  });
}

}  // namespace augmill::cpu
