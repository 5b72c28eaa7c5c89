#include "plan/plan.hpp"

#include <algorithm>

#include "util/overloaded.hpp"

namespace augmill {

Shape shape_after(const Stage& stage, Shape before) {
  const auto [width, height] = before.size;
  Shape after = before;
  std::visit(Overloaded{
                 [&](const Crop& crop) { after.size = crop.rect.size(); },
                 [&](const Pad& pad) { after.size = {pad.left + width + pad.right, pad.top + height + pad.bottom}; },
                 [&](const Orient& orient) { after.size = orient.transpose ? Size{height, width} : before.size; },
                 [&](const Resample& resample) { after.size = resample.size; },
                 [&](const Warp& warp) { after.size = warp.size; },
                 [&](const WarpChain& chain) { after.size = chain.warps.back().size; },
                 [&](const Recolor& recolor) {
                   for (const ColorMap& map : recolor.maps)
                     if (const auto* mix = std::get_if<ChannelMix>(&map)) after.channels = mix->channels;
                 },
                 [](const SeparableFilter&) {},
                 [](const Effect&) {},
             },
             stage);
  return after;
}

Shape output_shape(const Plan& plan) {
  Shape shape = plan.input;
  for (const Stage& stage : plan.stages) shape = shape_after(stage, shape);
  return shape;
}

std::int64_t peak_pixels(const Plan& plan) {
  Shape shape = plan.input;
  std::int64_t peak = shape.size.area();
  for (const Stage& stage : plan.stages) {
    shape = shape_after(stage, shape);
    peak = std::max(peak, shape.size.area());
  }
  return peak;
}

Homography output_to_input(const Crop& crop) { return Homography::translation(crop.rect.x, crop.rect.y); }

Homography output_to_input(const Pad& pad) { return Homography::translation(-pad.left, -pad.top); }

Homography output_to_input(const Orient& orient, Size before) {
  const Size after = shape_after(orient, {before}).size;
  const Homography unflip = Homography::translation(orient.flip_x ? after.width : 0, orient.flip_y ? after.height : 0) *
                            Homography::scaling(orient.flip_x ? -1 : 1, orient.flip_y ? -1 : 1);
  return orient.transpose ? Homography{{0, 1, 0, 1, 0, 0, 0, 0, 1}} * unflip : unflip;
}

Homography output_to_input(const Resample& resample) {
  const Box& source = resample.source;
  return Homography::translation(source.x, source.y) *
         Homography::scaling(source.width / resample.size.width, source.height / resample.size.height);
}

Orient from_exif(int orientation) {
  const int flips = (orientation - 1) % 4;  // None, x, both, y.
  return {.transpose = orientation > 4, .flip_x = flips == 1 || flips == 2, .flip_y = flips >= 2};
}

int fill_index(std::int64_t index, int length, FillMode mode) {
  if (index >= 0 && index < length) return static_cast<int>(index);
  const auto phase = [index](std::int64_t period) { return (index % period + period) % period; };
  switch (mode) {
    case FillMode::constant: break;
    case FillMode::nearest: return index < 0 ? 0 : length - 1;
    case FillMode::wrap: return static_cast<int>(phase(length));
    case FillMode::mirror: {
      const std::int64_t period = std::max(std::int64_t{1}, std::int64_t{2} * length - 2), at = phase(period);
      return static_cast<int>(std::min(at, period - at));
    }
    case FillMode::reflect: {
      const std::int64_t period = std::int64_t{2} * length, at = phase(period);
      return static_cast<int>(std::min(at, period - 1 - at));
    }
  }
  return -1;
}

}  // namespace augmill
