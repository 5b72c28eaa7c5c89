#include "device/self_test.hpp"

#include "plan/weights.hpp"

// Nothing here is symmetric, so that two swapped arguments show.

namespace augmill {
namespace {

constexpr std::array every_fill_mode{FillMode::constant, FillMode::nearest, FillMode::wrap, FillMode::mirror,
                                     FillMode::reflect};

void add_moves(std::vector<Stage>& stages, Size size, Color fill) {
  const Rect middle{size.width / 4, size.height / 6, (size.width + 1) / 2, (size.height + 1) / 2};
  stages.emplace_back(Crop{middle});
  stages.emplace_back(Effect{Erase{{middle}, fill}});
  stages.emplace_back(Orient{.flip_x = true});
  stages.emplace_back(Orient{.flip_y = true});
  stages.emplace_back(Orient{.transpose = true, .flip_x = true});
  for (const FillMode mode : every_fill_mode) stages.emplace_back(Pad{2, 3, 4, 5, {mode, fill}});
}

void add_resizes(std::vector<Stage>& stages, Size size) {
  const Box all = to_box(whole(size));
  const Size larger{size.width * 5 / 4 + 1, size.height * 3 / 2}, smaller{size.width / 3 + 1, size.height * 2 / 5 + 1};
  for (const auto kernel : {Interpolation::bilinear, Interpolation::bicubic}) {
    for (const Size target : {larger, smaller}) stages.emplace_back(Resample{all, target, kernel, false});
  }
  for (const auto kernel : {Interpolation::nearest, Interpolation::bilinear, Interpolation::lanczos3}) {
    stages.emplace_back(Resample{all, smaller, kernel, true});
  }
}

void add_warps(std::vector<Stage>& stages, Size size, Color fill) {
  // A shift shows the direction, and a scale the pixel centres. In these sixteenths no sample lies halfway between two
  // pixels, where rounding could choose either.
  const Homography affine = from_index_grid({{1.25, 0.125, -6.0625, -0.125, 1.375, -3.3125, 0, 0, 1}});
  // Sixteenths would flatter a unit that rounds its coordinates, as OpenCV does to 1/32 of a pixel.
  const Homography turn{{0.9613, -0.2749, 5.137, 0.2821, 0.9587, -4.291, 0, 0, 1}};
  const Homography perspective{{1.1, 0.05, -2.3, 0.02, 1.2, -1.6, 0.1 / size.width, 0.05 / size.height, 1}};
  for (const FillMode mode : every_fill_mode) stages.emplace_back(Warp{affine, size, Sampling::bilinear, {mode, fill}});
  stages.emplace_back(Warp{affine, size, Sampling::nearest, {FillMode::constant, fill}});
  stages.emplace_back(Warp{turn, size, Sampling::bilinear, {FillMode::nearest}});
  stages.emplace_back(Warp{perspective, size, Sampling::bilinear, {FillMode::constant, fill}});
  stages.emplace_back(Warp{ElasticMap{RandomKey{1}, 8, 5}, size, Sampling::bilinear, {FillMode::reflect}});
}

void add_filters(std::vector<Stage>& stages) {
  for (const FillMode mode : {FillMode::constant, FillMode::mirror}) {
    stages.emplace_back(SeparableFilter{gaussian_taps(1.4, 5), gaussian_taps(0.6, 3), {mode}});
  }
  stages.emplace_back(SeparableFilter{gaussian_taps(1), gaussian_taps(1.3), {FillMode::reflect}});
  stages.emplace_back(Effect{Convolve{{3, 3}, {0.1, 0, -0.2, 0.3, 0.9, 0, 0, -0.25, 0.15}}});
}

void add_colors(std::vector<Stage>& stages, int channels) {
  Lookup lookup;
  for (int channel = 0; channel < 3; ++channel) {
    for (int intensity = 0; intensity < 256; ++intensity) {
      lookup.tables.at(channel).at(intensity) = static_cast<std::uint8_t>(7 * intensity + 50 * (channel % channels));
    }
  }
  const std::vector<ColorMap> maps{HsvShift{.hue_degrees = 50},
                                   HsvShift{.value = 0.6},
                                   HsvShift{-100, 1.3, 1.2},
                                   lookup,
                                   ChannelMix{{gray_weights, gray_weights, gray_weights}, 1},
                                   ChannelMix{{gray_weights, gray_weights, gray_weights}, 3},
                                   ChannelMix{{{{0, 1, 0}, {0, 0, 1}, {1, 0, 0}}}, 3}};
  for (const ColorMap& map : maps) stages.emplace_back(Recolor{{map}});
  stages.emplace_back(Effect{ContrastAboutMean{1.4}});
}

}  // namespace

std::vector<Stage> probe_stages(Shape shape) {
  const Color fill = shape.channels == 3 ? Color{200, 30, 110} : Color{200, 200, 200};
  std::vector<Stage> stages;
  add_moves(stages, shape.size, fill);
  add_resizes(stages, shape.size);
  add_warps(stages, shape.size, fill);
  add_filters(stages);
  add_colors(stages, shape.channels);
  return stages;
}

}  // namespace augmill
