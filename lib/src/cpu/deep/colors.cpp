#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "cpu/deep/stages.hpp"
#include "image/window.hpp"
#include "plan/samples.hpp"
#include "util/overloaded.hpp"

namespace augmill::cpu::deep {
namespace {

void apply_curves(const std::vector<Curve>& curves, Planes& image) {
  const double white = range_of(image.type);
  for (std::size_t c = 0; Plane & channel : image.channels)
    std::visit(
        [&]<class One>(const One& curve) {
          // A curve with steps must see the sample that a file would hold.
          const bool rounds = image.type != SampleType::f32 && OneOf<One, SolarizeCurve, PosterizeCurve>;
          channel = map_samples([&](double sample) { return curve(rounds ? std::nearbyint(sample) : sample, white); },
                                channel);
        },
        curves[c++ % curves.size()]);
}

void mix_planes(const ChannelMix& mix, Planes& image) {
  std::vector<Plane> in = std::move(image.channels);
  const bool was_gray = in.size() == 1;
  image.channels.clear();
  for (const auto& row : std::span{mix.rows}.first(mix.channels)) {
    // Gray stays as it is, and a channel that is only moved takes no NaN from the others.
    const auto* only = std::ranges::count(row, 0.0) == 2 ? std::ranges::find(row, 1.0) : row.end();
    if (was_gray || only != row.end())
      image.channels.push_back(in[was_gray ? 0 : only - row.begin()]);
    else
      image.channels.push_back(map_samples(
          [&](double r, double g, double b) { return row[0] * r + row[1] * g + row[2] * b; }, in[0], in[1], in[2]));
  }
}

using Triple = std::array<double, 3>;

// `most` bounds the value.
Triple shifted_hsv(const HsvShift& shift, const Triple& rgb, double white, double most) {
  const auto [r, g, b] = rgb;
  const double top = std::max({r, g, b}), chroma = top - std::min({r, g, b});
  const double value = std::min(top * shift.value + shift.value_shift * white, most);
  if (!(chroma > 0 && top > 0)) return {value, value, value};
  const double saturation = std::clamp(chroma / top * shift.saturation + shift.saturation_shift, 0.0, 1.0);
  double sixths = (r - g) / chroma + 4;
  if (top == g) sixths = (b - r) / chroma + 2;
  if (top == r) sixths = (g - b) / chroma;
  const auto channel = [&](double phase) {
    double k = sixths + shift.hue_degrees / 60 + phase;
    k -= 6 * std::floor(k / 6);
    return value * (1 - saturation * std::clamp(std::min(k, 4 - k), 0.0, 1.0));
  };
  return {channel(5), channel(3), channel(1)};
}

void shift_planes(const HsvShift& shift, Planes& image) {
  const double white = range_of(image.type);
  const double most = image.type == SampleType::f32 ? std::numeric_limits<double>::infinity() : white;
  const std::vector<Plane> in = image.channels;
  const Plane &red = in[0], &green = in[1 % in.size()], &blue = in[2 % in.size()];
  for (Plane& channel : image.channels) channel = make_plane({red.cols, red.rows});
  for (int y = 0; y < red.rows; ++y)
    for (int x = 0; x < red.cols; ++x) {
      const Triple rgb = shifted_hsv(shift, {red(y, x), green(y, x), blue(y, x)}, white, most);
      for (std::size_t c = 0; c < in.size(); ++c) image.channels[c](y, x) = static_cast<float>(rgb[c]);
    }
}

// Histograms are of the samples that a file would hold.
Plane as_stored(const Plane& plane, SampleType type) {
  return type == SampleType::f32 ? plane : map_samples([](float sample) { return std::nearbyint(sample); }, plane);
}

}  // namespace

std::vector<float> samples_of(Color color, const Planes& image) {
  std::vector<float> samples(image.channels.size());
  const auto [low, high] = image.meaning.range.value_or(SampleRange{0, range_of(image.type)});
  for (std::size_t c = 0; c < samples.size(); ++c)
    samples[c] = static_cast<float>(low + color[c % 3] * (high - low) / 255);
  return samples;
}

void recolor(const ColorMap& map, Planes& image) {
  std::visit(Overloaded{[&](const HsvShift& shift) { shift_planes(shift, image); },
                        [&](const Lookup& lookup) { apply_curves(lookup.curves, image); },
                        [&](const ChannelMix& mix) { mix_planes(mix, image); }},
             map);
}

void retouch(const ContrastAboutMean& effect, Planes& image) {
  const std::size_t count = image.channels.size();
  double mean = 0;
  for (std::size_t c = 0; c < count; ++c) {
    const std::vector<float> samples = finite_samples({image.channels[c]});
    const double weight = count == 3 ? gray_weights[c] : 1 / static_cast<double>(count);
    if (!samples.empty())
      mean += weight * std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
  }
  for (Plane& channel : image.channels)
    channel = map_samples([&](double sample) { return sample * effect.factor + mean * (1 - effect.factor); }, channel);
}

void retouch(const GradientOverlay& effect, Planes& image) {
  Plane nodes = make_plane(effect.nodes);
  std::ranges::copy(effect.opacities, nodes[0]);
  const Box between_centres{0.5, 0.5, nodes.cols - 1.0, nodes.rows - 1.0};
  const Plane opacity = resample({between_centres, image.size(), Interpolation::bilinear, false}, {&nodes, 1}).front();
  const std::vector<float> colors = samples_of(effect.color, image);
  for (std::size_t c = 0; c < colors.size(); ++c)
    image.channels[c] =
        map_samples([color = colors[c]](float sample, float cover) { return sample + cover * (color - sample); },
                    image.channels[c], opacity);
}

void retouch(const Equalize& /*effect*/, Planes& image) {
  for (Plane& channel : image.channels) {
    channel = as_stored(channel, image.type);
    std::vector<float> sorted = finite_samples({channel});
    std::ranges::sort(sorted);
    if (sorted.empty() || sorted.front() == sorted.back()) continue;
    const auto past_darkest = std::ranges::upper_bound(sorted, sorted.front());
    const double step = range_of(image.type) / static_cast<double>(sorted.end() - past_darkest);
    const auto by_rank = [&](float sample) -> double {
      if (std::isnan(sample)) return sample;
      return step * static_cast<double>(std::upper_bound(past_darkest, sorted.end(), sample) - past_darkest);
    };
    channel = map_samples(by_rank, channel);
  }
}

void retouch(const AutoContrast& effect, Planes& image) {
  const double white = range_of(image.type);
  for (Plane& channel : image.channels) {
    channel = as_stored(channel, image.type);
    std::vector<float> samples = finite_samples({channel});
    const auto ignored = static_cast<std::ptrdiff_t>(effect.cutoff * static_cast<double>(samples.size()));
    if (2 * ignored >= std::ssize(samples)) continue;
    const auto ranked = [&](std::ptrdiff_t rank) -> double {
      std::ranges::nth_element(samples, samples.begin() + rank);
      return samples[rank];
    };
    const double low = ranked(ignored), high = ranked(std::ssize(samples) - 1 - ignored);
    if (low < high)
      channel = map_samples([=](double sample) { return white * (sample - low) / (high - low); }, channel);
  }
}

}  // namespace augmill::cpu::deep
