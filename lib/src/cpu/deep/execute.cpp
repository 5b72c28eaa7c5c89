#include "cpu/execute.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include <cmath>
#include "augmill/error.hpp"
#include "cpu/deep/stages.hpp"
#include "image/window.hpp"
#include "plan/samples.hpp"
#include "util/overloaded.hpp"

namespace augmill {
namespace {

namespace deep = cpu::deep;

// All the planes of an image, with alpha last, and what each holds in a constant border.
struct PlaneStack {
  std::vector<Plane> planes;
  std::vector<float> fills;
};

// Applies `change`, which takes a PlaneStack to new planes. A constant border is transparent or
// no-data, where it can be.
template <class Change>
void move_samples(Planes& image, Color fill, const Change& change) {
  const bool has_alpha = !image.alpha.empty();
  PlaneStack stack{image.channels, deep::samples_of(image.has_transparency() ? Color{} : fill, image)};
  if (image.meaning.nodata) std::ranges::fill(stack.fills, std::nanf(""));
  if (has_alpha) {
    stack.planes.push_back(image.alpha);
    stack.fills.push_back(0);
  }
  image.channels = change(stack);
  if (has_alpha) {
    image.alpha = image.channels.back();
    image.channels.pop_back();
  }
}

// The same for a change that blends neighbours, which weighs each by its alpha. Colour is premultiplied only for so
// long, so that the stages that blend nothing keep every sample, even under transparent pixels.
template <class Change>
void blend_samples(Planes& image, Color fill, const Change& change) {
  const auto weigh = [&](auto formula) {
    if (image.has_transparency())
      for (Plane& channel : image.channels) channel = map_samples(formula, channel, image.alpha);
  };
  weigh([](float sample, float alpha) { return sample * alpha; });
  move_samples(image, fill, change);
  weigh([](float sample, float alpha) { return alpha > 0 ? sample / alpha : 0; });
}

// Makes a change of a PlaneStack from one of a plane and its fill.
template <class Change>
auto each_plane(Change change) {
  return [change](PlaneStack& stack) {
    for (std::size_t i = 0; i < stack.planes.size(); ++i) stack.planes[i] = change(stack.planes[i], stack.fills[i]);
    return stack.planes;
  };
}

void clip_to_range(Planes& image) {
  if (image.type == SampleType::f32) return;
  const auto clipped = [white = static_cast<float>(range_of(image.type))](float sample) {
    return std::min(std::max(sample, 0.0F), white);
  };
  for (Plane& channel : image.channels) channel = map_samples(clipped, channel);
  if (!image.alpha.empty()) image.alpha = map_samples(clipped, image.alpha);
}

void warp_planes(const Warp& warp, Planes& image) {
  const auto change = [&](const PlaneStack& stack) { return deep::warp(warp, stack.planes, stack.fills); };
  if (warp.sampling == Sampling::nearest)
    move_samples(image, warp.border.value, change);
  else
    blend_samples(image, warp.border.value, change);
}

void resample_planes(const Resample& resample, Planes& image) {
  const auto change = [&](const PlaneStack& stack) { return deep::resample(resample, stack.planes); };
  if (resample.kernel == Interpolation::nearest) {
    move_samples(image, {}, change);
    return;
  }
  blend_samples(image, {}, change);
  if (resample.kernel != Interpolation::bilinear) clip_to_range(image);
}

// 8-bit colour beside an alpha channel loses nothing in the RGBX kernels, which have every effect.
void through_rgbx(const Stage& stage, Planes& image) {
  const Shape shape = image.shape().without_alpha();
  PixelBuffer in, out;
  const Pixels result = execute(stage, to_pixels(to_mat(Planes{.channels = image.channels}), in), shape.channels, out);
  image.channels = to_planes(to_mat(result, shape_after(stage, shape).channels), false).channels;
}

template <class One>
void apply_deep_effect(const One& effect, Planes& image) {
  if constexpr (std::same_as<One, Median>) {
    blend_samples(image, {}, each_plane([&](const Plane& plane, float) { return deep::median(effect, plane); }));
  } else if constexpr (std::same_as<One, Convolve>) {
    // A kernel that sharpens or embosses is a change of colour, and leaves alpha alone.
    if (std::ranges::min(effect.weights) >= 0)
      blend_samples(image, {}, each_plane([&](const Plane& plane, float) { return deep::convolve(effect, plane); }));
    else
      for (Plane& channel : image.channels) channel = deep::convolve(effect, channel);
  } else if constexpr (std::same_as<One, Scatter>) {
    move_samples(image, {}, each_plane([&](const Plane& plane, float) { return deep::scatter(effect, plane); }));
  } else if constexpr (std::same_as<One, ResolutionLoss>) {
    const Size size = image.size();
    resample_planes({to_box(whole(size)), effect.size, effect.down, effect.antialias}, image);
    resample_planes({to_box(whole(effect.size)), size, effect.up, false}, image);
  } else if constexpr (DeepEffect<One>) {
    deep::retouch(effect, image);
  } else {
    through_rgbx(Effect{effect}, image);
  }
  clip_to_range(image);
}

Planes run_stage(const Stage& stage, Planes image) {
  if (!can_run(stage, image.shape()))
    throw InputError{
        fmt::format("a stage of kind {} cannot run on {}", kind_of(stage), describe_samples(image.shape()))};
  std::visit(
      Overloaded{
          [&](const Crop& crop) { image = Image{image}.crop(crop.rect).planes(); },
          [&](const Pad& pad) {
            move_samples(image, pad.border.value,
                         each_plane([&](const Plane& plane, float fill) { return deep::pad(pad, plane, fill); }));
          },
          [&](const Orient& orient) {
            move_samples(image, {}, each_plane([&](const Plane& plane, float) { return deep::orient(orient, plane); }));
          },
          [&](const Resample& resample) { resample_planes(resample, image); },
          [&](const Warp& warp) { warp_planes(warp, image); },
          [&](const WarpChain& chain) {
            for (const Warp& warp : chain.warps) warp_planes(warp, image);
          },
          [&](const Recolor& recolor) {
            if (!image.shape().without_alpha().is_deep()) {
              through_rgbx(stage, image);
              return;
            }
            for (const ColorMap& map : recolor.maps) {
              deep::recolor(map, image);
              clip_to_range(image);
            }
          },
          [&](const SeparableFilter& filter) {
            blend_samples(image, filter.border.value, each_plane([&](const Plane& plane, float fill) {
                            return deep::filter(filter, plane, fill);
                          }));
          },
          [&](const Effect& effect) { std::visit([&](const auto& one) { apply_deep_effect(one, image); }, effect); },
      },
      stage);
  return image;
}

// Whether the stage gives each pixel a new colour from the recipe's intensities, and moves or blends none.
bool changes_colors(const Stage& stage) {
  const auto* effect = std::get_if<Effect>(&stage);
  const auto is_spatial = []<class One>(const One&) { return OneOf<One, Median, Convolve, Scatter, ResolutionLoss>; };
  return std::holds_alternative<Recolor>(stage) || (effect != nullptr && !std::visit(is_spatial, *effect));
}

// Runs the stage on floats in which the range is 0 to 1, so that it clips no sample that lies outside that range.
Planes run_in_range(const Stage& stage, SampleRange range, Planes image) {
  const double low = range.low, span = range.high - low;
  Planes unit{.type = SampleType::f32};
  for (const Plane& channel : image.channels)
    unit.channels.push_back(map_samples([=](double sample) { return (sample - low) / span; }, channel));
  if (can_run(stage, unit.shape())) {
    unit = run_stage(stage, std::move(unit));
  } else {
    // An 8-bit effect adds the change that it makes at 8 bits, so the finer levels stay.
    const Planes before = to_eight_bits(unit, {0, 1}), after = run_stage(stage, before);
    for (std::size_t c = 0; c < unit.channels.size(); ++c)
      unit.channels[c] = map_samples([](float sample, float from, float to) { return sample + (to - from) / 255; },
                                     unit.channels[c], before.channels[c], after.channels.at(c));
  }
  image.channels.clear();
  for (const Plane& channel : unit.channels)
    image.channels.push_back(map_samples([=](double sample) { return low + sample * span; }, channel));
  clip_to_range(image);
  return image;
}

}  // namespace

Planes execute(const Stage& stage, Planes image) {
  if (!changes_colors(stage)) return run_stage(stage, std::move(image));
  const std::vector<Plane> before = image.meaning.nodata ? image.channels : std::vector<Plane>{};
  const std::optional<SampleRange> range = image.meaning.range;
  if (!range && deep::exceeds_sample_range(stage, image))
    throw InputError{Diagnostic{
        .message = "the image uses only a small part of its sample type's range, and a step adds more noise, "
                   "brightness or contrast than that part spans",
        .hint =
            "Set input.intensities to \"image\", so that 0 to 255 in the recipe stands for each image's own range."}};
  image = range ? run_in_range(stage, *range, std::move(image)) : run_stage(stage, std::move(image));
  // No step turns no-data into a measurement.
  for (std::size_t c = 0; c < std::min(before.size(), image.channels.size()); ++c)
    image.channels[c] =
        map_samples([](float now, float old) { return std::isnan(old) ? old : now; }, image.channels[c], before[c]);
  return image;
}

}  // namespace augmill
