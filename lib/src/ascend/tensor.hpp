#pragma once

#include "ascend/stream.hpp"
#include "plan/geometry.hpp"

// CANN's aclnn operators as arithmetic. Each queues its work and gives a new tensor.

namespace augmill::ascend {

// On any type.
Tensor select(const Tensor& tensor, int axis, std::span<const int> indices);
Tensor select(const Tensor& tensor, int axis, const Tensor& indices);
Tensor permute(const Tensor& tensor, const Dims& axes);  // Axis i of the result is axis `axes[i]`.
Tensor cast(const Tensor& tensor, int type);

// On floats. Two tensors are broadcast against each other, as in NumPy.
Tensor operator+(const Tensor& a, const Tensor& b);
Tensor operator-(const Tensor& a, const Tensor& b);
Tensor operator*(const Tensor& a, const Tensor& b);
Tensor operator/(const Tensor& a, const Tensor& b);
Tensor operator+(const Tensor& tensor, double term);
Tensor operator*(const Tensor& tensor, double factor);
Tensor abs(const Tensor& tensor);
Tensor clamp(const Tensor& tensor, double low, double high);

// The axis stays, with a length of 1.
Tensor sum(const Tensor& tensor, int axis);
Tensor largest(const Tensor& tensor, int axis);
Tensor smallest(const Tensor& tensor, int axis);

// An image is {1, height, width, channels}, and its planes are {1, channels, height, width}.
inline Dims dims_of(Shape shape) { return {1, shape.size.height, shape.size.width, shape.channels}; }
Shape shape_of(const Tensor& image);
inline Tensor transposed(const Tensor& image) { return permute(image, {0, 2, 1, 3}); }
inline Tensor to_planes(const Tensor& image) { return permute(image, {0, 3, 1, 2}); }
inline Tensor from_planes(const Tensor& planes) { return permute(planes, {0, 2, 3, 1}); }

// From 8 bits, and back: clipped and rounded.
inline Tensor to_floats(const Tensor& intensities) { return cast(intensities, acl::float32); }
Tensor to_levels(const Tensor& floats);

}  // namespace augmill::ascend
