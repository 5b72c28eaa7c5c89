#include <algorithm>
#include <cmath>

#include "ascend/aclnn.hpp"

namespace augmill::ascend::aclnn {
namespace {

constexpr int channel_axis = 1;  // Of planes.

using MixRow = std::array<double, 3>;

// A plane for each row: its dot product with the pixels. Gray counts as three equal channels.
Tensor mixed(const Tensor& planes, std::span<const MixRow> rows) {
  const std::int64_t channels = planes.dims[channel_axis], count = std::ssize(rows);
  std::vector<float> weights;
  for (const MixRow& row : rows) {
    if (channels == 1) {
      weights.push_back(static_cast<float>(row[0] + row[1] + row[2]));
    } else {
      for (const double weight : row) weights.push_back(static_cast<float>(weight));
    }
  }
  return sum(planes * planes.stream->upload(weights, {count, channels, 1, 1}), channel_axis)
      .viewed({1, count, planes.dims[2], planes.dims[3]});
}

Tensor mixed(const Tensor& planes, const MixRow& row) { return mixed(planes, std::span{&row, 1}); }

// How far each channel lies below the largest, as a fraction of the chroma, once the hue has turned. No step branches.
Tensor depths_after_turn(const Tensor& rgb, const Tensor& top, const Tensor& bottom, const Tensor& chroma,
                         double degrees) {
  // In sixths of a turn, a hue's distance from red is its walk along the edges of the colour cube. It is on the side of
  // green unless blue is larger; the intensities are whole, so a clamp gives that sign.
  const Tensor from_red = (mixed(rgb, MixRow{-1, 1, 1}) + top - bottom * 2) / chroma;
  const Tensor hue = from_red * clamp(mixed(rgb, MixRow{0, 2, -2}) + 1, -1, 1);

  // A channel is full within one sixth of its own hue, and empty within one sixth of the opposite hue.
  std::vector<float> turns;
  for (const double own : {0, 2, 4}) turns.push_back(static_cast<float>(std::remainder(degrees / 60 - own, 6)));
  const Tensor from_opposite = abs(abs(hue + rgb.stream->upload(turns, {3, 1, 1})) + -3);
  return clamp(from_opposite * -1 + 2, 0, 1);
}

// The channel that a row copies, or -1.
int picked_by(const MixRow& row) {
  if (std::ranges::count(row, 0.0) != 2 || std::ranges::count(row, 1.0) != 1) return -1;
  return static_cast<int>(std::ranges::find(row, 1.0) - row.begin());
}

}  // namespace

// DVPP's saturation blends with luma and its brightness clips each channel alone, so neither is the hexcone's.
Tensor shift_hsv(const Tensor& image, const HsvShift& shift) {
  const Tensor rgb = to_floats(to_planes(image)), top = largest(rgb, channel_axis);
  const Tensor value = clamp(top * shift.value + 255 * shift.value_shift, 0, 255);
  if (shape_of(image).channels == 1) return from_planes(to_levels(value));

  // Intensities are whole, so a divisor that is raised to 1 changes only 0 / 0.
  const Tensor bottom = smallest(rgb, channel_axis), chroma = top - bottom, divisor = clamp(chroma, 1, 255);
  Tensor saturation = chroma / clamp(top, 1, 255) * shift.saturation;
  if (shift.saturation_shift != 0) saturation = saturation + clamp(chroma, 0, 1) * shift.saturation_shift;
  const Tensor depths =
      shift.hue_degrees == 0 ? (top - rgb) / divisor : depths_after_turn(rgb, top, bottom, divisor, shift.hue_degrees);
  return from_planes(to_levels(value - value * clamp(saturation, 0, 1) * depths));
}

// The image's own intensities are the indices, into the three tables laid end to end.
Tensor look_up(const Tensor& image, const Lookup& lookup) {
  AclStream& stream = *image.stream;
  const auto& [red, green, blue] = lookup.tables;
  const Tensor tables = stream.upload({std::int64_t{3} * 256}, acl::uint8, [&](void* memory) {
    auto* to = static_cast<std::uint8_t*>(memory);
    for (const Lookup::Table& table : lookup.tables) to = std::ranges::copy(table, to).out;
  });
  constexpr std::array<float, 3> starts{0, 256, 512};
  const bool one_table = shape_of(image).channels == 1 || (red == green && red == blue);
  const Tensor places = one_table ? image : to_floats(image) + stream.upload(starts, {3});
  return select(tables, 0, cast(places, acl::int32)).viewed(image.dims);
}

Tensor mix_channels(const Tensor& image, const ChannelMix& mix) {
  return from_planes(to_levels(mixed(to_floats(to_planes(image)), std::span{mix.rows}.first(mix.channels))));
}

Tensor contrast(const Tensor& image, const ContrastAboutMean& contrast) {
  const Tensor planes = to_floats(to_planes(image));
  const Tensor total = sum(sum(mixed(planes, gray_weights), 3), 2);  // By rows, so that no sum is long.
  const auto area = static_cast<double>(shape_of(image).size.area());
  return from_planes(to_levels(planes * contrast.factor + total * ((1 - contrast.factor) / area)));
}

UnsupportedReason against_picking(const ChannelMix& mix) {
  return std::ranges::all_of(mix.rows, [](const MixRow& row) { return picked_by(row) >= 0; }) ? ""
                                                                                              : "it blends channels";
}

Tensor pick_channels(const Tensor& image, const ChannelMix& mix) {
  std::vector<int> order;
  for (const MixRow& row : std::span{mix.rows}.first(mix.channels)) {
    order.push_back(shape_of(image).channels == 1 ? 0 : picked_by(row));
  }
  return select(image, 3, order);
}

}  // namespace augmill::ascend::aclnn
