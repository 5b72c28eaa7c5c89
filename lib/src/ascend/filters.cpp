#include <algorithm>

#include "ascend/aclnn.hpp"

// A convolution would take fewer calls, but the vendor's page allows it no full float32 on these chips.

namespace augmill::ascend::aclnn {
namespace {

// The most floats that are gathered at once, unless one tap alone has more.
constexpr std::int64_t gather_budget = std::int64_t{16} << 20;

// Weighs along axis 1, where each index gathers one long run of memory.
Tensor weigh_rows(const Tensor& floats, const Taps& taps) {
  AclStream& stream = *floats.stream;
  const std::int64_t run = floats.dims[2] * floats.dims[3], count = std::ssize(taps.indices) / taps.outputs;
  const std::int64_t batch = std::max<std::int64_t>(gather_budget / (taps.outputs * run), 1);
  Tensor total;
  for (std::int64_t first = 0; first < count; first += batch) {
    const std::int64_t some = std::min(batch, count - first);
    const auto part = [&](const auto& all) {
      return std::span{all}.subspan(first * taps.outputs, some * taps.outputs);
    };
    const Tensor rows = select(floats.viewed({floats.dims[1], run}), 0, part(taps.indices));
    const Tensor weights = stream.upload(part(taps.weights), {some, taps.outputs, 1});
    const Tensor subtotal = sum(rows.viewed({some, taps.outputs, run}) * weights, 0);
    total = first == 0 ? subtotal : total + subtotal;
  }
  return total.viewed({1, taps.outputs, floats.dims[2], floats.dims[3]});
}

Taps resize_taps(const ResizeWeights& table) {
  Taps taps{static_cast<int>(table.first.size()), table.taps};
  auto weight = table.weights.begin();
  for (int output = 0; output < taps.outputs; ++output) {
    for (int tap = 0; tap < table.taps; ++tap) taps.set(output, tap, table.first[output] + tap, *weight++);
  }
  return taps;
}

// A constant fill reads as zero.
Taps kernel_taps(std::span<const double> kernel, int length, FillMode mode) {
  const int count = static_cast<int>(kernel.size());
  const auto indices = filled_indices(-(count / 2), length + count - 1, length, mode);
  Taps taps{length, count};
  for (int tap = 0; tap < count; ++tap) {
    for (int output = 0; output < length; ++output) {
      if (const int index = indices[output + tap]; index >= 0) taps.set(output, tap, index, kernel[tap]);
    }
  }
  return taps;
}

}  // namespace

Taps::Taps(int output_count, int tap_count)
    : outputs(output_count), indices(static_cast<std::size_t>(output_count) * tap_count), weights(indices.size()) {}

void Taps::set(int output, int tap, int index, double weight) {
  const std::size_t at = static_cast<std::size_t>(tap) * outputs + output;
  indices[at] = index;
  weights[at] = static_cast<float>(weight);
}

Tensor separable(const Tensor& floats, const Taps& across, const Taps& down) {
  return transposed(weigh_rows(transposed(weigh_rows(floats, down)), across));
}

Tensor over_fill(const Tensor& floats, const Border& border, const std::function<Tensor(const Tensor&)>& operation) {
  if (border.mode != FillMode::constant || border.value == Color{}) return operation(floats);
  const std::vector<float> intensities(border.value.begin(), border.value.begin() + floats.dims[3]);
  const Tensor fill = floats.stream->upload(intensities, {floats.dims[3]});
  return operation(floats - fill) + fill;
}

std::array<ResizeWeights, 2> resize_axes(const Resample& resample, Size before) {
  const auto& [source, size, kernel, antialias] = resample;
  return {resize_weights({source.x, source.width, before.width, size.width}, kernel, antialias),
          resize_weights({source.y, source.height, before.height, size.height}, kernel, antialias)};
}

Tensor resize(const Tensor& image, const Resample& resample) {
  const auto [across, down] = resize_axes(resample, shape_of(image).size);
  return to_levels(separable(to_floats(image), resize_taps(across), resize_taps(down)));
}

Tensor blur(const Tensor& image, const SeparableFilter& filter) {
  const Size size = shape_of(image).size;
  return to_levels(over_fill(to_floats(image), filter.border, [&](const Tensor& floats) {
    return separable(floats, kernel_taps(filter.x, size.width, filter.border.mode),
                     kernel_taps(filter.y, size.height, filter.border.mode));
  }));
}

// Each row of the kernel filters a copy of the image that is shifted up or down.
Tensor convolve(const Tensor& image, const Convolve& kernel) {
  const Size size = shape_of(image).size;
  const Tensor columns = to_floats(transposed(image));
  Tensor total;
  for (int row = 0; row < kernel.size.height; ++row) {
    const auto shift = filled_indices(row - kernel.size.height / 2, size.height, size.height, FillMode::mirror);
    const auto weights =
        std::span{kernel.weights}.subspan(static_cast<std::size_t>(row) * kernel.size.width, kernel.size.width);
    const Tensor part = weigh_rows(select(columns, 2, shift), kernel_taps(weights, size.width, FillMode::mirror));
    total = row == 0 ? part : total + part;
  }
  return transposed(to_levels(total));
}

}  // namespace augmill::ascend::aclnn
