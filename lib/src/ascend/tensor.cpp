#include "ascend/tensor.hpp"

#include <algorithm>
#include <utility>

namespace augmill::ascend {
namespace {

// Every one of these operators takes its first input first and its output last.
template <class Op, class... Arguments>
Tensor compute(const Op Api::* op, const Tensor& input, Dims dims, int type, Arguments... arguments) {
  AclStream& stream = *input.stream;
  Tensor output = stream.allocate(std::move(dims), type);
  stream.launch(stream.cann().*op, stream.describe(input), arguments..., stream.describe(output));
  return output;
}

template <class Op, class... Arguments>
Tensor each(const Op Api::* op, const Tensor& input, Arguments... arguments) {
  return compute(op, input, input.dims, input.type, arguments...);
}

template <class Op, class... Arguments>
Tensor broadcast(const Op Api::* op, const Tensor& a, const Tensor& b, Arguments... arguments) {
  const bool a_is_longer = a.dims.size() > b.dims.size();
  Dims dims = a_is_longer ? a.dims : b.dims;
  const Dims& other = a_is_longer ? b.dims : a.dims;
  const std::span shared = std::span{dims}.last(other.size());
  std::ranges::transform(other, shared, shared.begin(), std::ranges::max);
  return compute(op, a, dims, a.type, a.stream->describe(b), arguments...);
}

template <class Op, class... Arguments>
Tensor reduce(const Op Api::* op, const Tensor& input, int axis, Arguments... arguments) {
  Dims dims = input.dims;
  if (std::exchange(dims.at(axis), 1) == 1) return input;
  return compute(op, input, dims, input.type, input.stream->ints({axis}), /*keep the axis*/ true, arguments...);
}

}  // namespace

Tensor select(const Tensor& tensor, int axis, std::span<const int> indices) {
  return select(tensor, axis, tensor.stream->upload(indices));
}

Tensor select(const Tensor& tensor, int axis, const Tensor& indices) {
  Dims dims = tensor.dims;
  dims.at(axis) = indices.count();
  return compute(&Api::index_select, tensor, dims, tensor.type, axis,
                 tensor.stream->describe(indices.viewed({indices.count()})));
}

Tensor permute(const Tensor& tensor, const Dims& axes) {
  Dims dims, long_axes;
  for (const std::int64_t axis : axes) {
    if (dims.emplace_back(tensor.dims.at(axis)) > 1) long_axes.push_back(axis);
  }
  if (std::ranges::is_sorted(long_axes)) return tensor.viewed(dims);  // No value moves, as in a gray image's planes.
  return compute(&Api::permute, tensor, dims, tensor.type, tensor.stream->ints(axes));
}

Tensor cast(const Tensor& tensor, int type) { return compute(&Api::cast, tensor, tensor.dims, type, type); }

Tensor operator+(const Tensor& a, const Tensor& b) { return broadcast(&Api::add, a, b, a.stream->scalar(1)); }
Tensor operator-(const Tensor& a, const Tensor& b) { return broadcast(&Api::add, a, b, a.stream->scalar(-1)); }
Tensor operator*(const Tensor& a, const Tensor& b) { return broadcast(&Api::multiply, a, b); }
Tensor operator/(const Tensor& a, const Tensor& b) { return broadcast(&Api::divide, a, b); }

Tensor operator+(const Tensor& tensor, double term) {
  return term == 0 ? tensor : each(&Api::add_scalar, tensor, tensor.stream->scalar(term), tensor.stream->scalar(1));
}

Tensor operator*(const Tensor& tensor, double factor) {
  return factor == 1 ? tensor : each(&Api::multiply_scalar, tensor, tensor.stream->scalar(factor));
}

Tensor abs(const Tensor& tensor) { return each(&Api::abs, tensor); }

Tensor clamp(const Tensor& tensor, double low, double high) {
  return each(&Api::clamp, tensor, tensor.stream->scalar(low), tensor.stream->scalar(high));
}

Tensor sum(const Tensor& tensor, int axis) { return reduce(&Api::sum, tensor, axis, acl::float32); }
Tensor largest(const Tensor& tensor, int axis) { return reduce(&Api::largest, tensor, axis); }
Tensor smallest(const Tensor& tensor, int axis) { return reduce(&Api::smallest, tensor, axis); }

Shape shape_of(const Tensor& image) {
  const auto length = [&](int axis) { return static_cast<int>(image.dims.at(axis)); };
  return {{length(2), length(1)}, length(3)};
}

// How Cast rounds and overflows is not documented, so it is left neither to do.
Tensor to_levels(const Tensor& floats) { return cast(each(&Api::round, clamp(floats, 0, 255)), acl::uint8); }

}  // namespace augmill::ascend
