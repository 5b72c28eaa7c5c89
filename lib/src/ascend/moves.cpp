#include <algorithm>
#include <cmath>
#include <numeric>

#include "ascend/aclnn.hpp"

namespace augmill::ascend::aclnn {
namespace {

bool is_identity(std::span<const int> indices, std::int64_t length) {
  int expected = 0;
  return std::ssize(indices) == length && std::ranges::all_of(indices, [&](int index) { return index == expected++; });
}

Tensor select_grid(const Tensor& image, std::span<const int> columns, std::span<const int> rows) {
  const Tensor strip = is_identity(rows, image.dims[1]) ? image : select(image, 1, rows);
  return is_identity(columns, image.dims[2]) ? strip : select(strip, 2, columns);
}

// Makes an image of `size` from pixel numbers, where -1 is `fill`.
Tensor select_pixels(const Tensor& image, Size size, std::vector<int> numbers, Color fill) {
  constexpr int lead = 64;  // Pixels of fill before the image's own; so many keep the copy aligned.
  const Shape shape = shape_of(image);
  const Tensor filler = image.stream->upload({lead, shape.channels}, acl::uint8, [&](void* to) {
    for (int i = 0; i < lead * shape.channels; ++i) static_cast<std::uint8_t*>(to)[i] = fill.at(i % shape.channels);
  });
  const Tensor list = image.stream->join(filler, image.viewed({shape.size.area(), shape.channels}));
  for (int& number : numbers) number += lead;
  return select(list, 0, numbers).viewed(dims_of({size, shape.channels}));
}

int pixel_number(int column, int row, int width) { return column < 0 || row < 0 ? -1 : row * width + column; }

}  // namespace

std::vector<int> filled_indices(int first, int count, int length, FillMode mode) {
  std::vector<int> indices(count);
  for (int& index : indices) index = fill_index(first++, length, mode);
  return indices;
}

Tensor crop(const Tensor& image, const Crop& crop) {
  const Size size = shape_of(image).size;
  return select_grid(image, filled_indices(crop.rect.x, crop.rect.width, size.width, FillMode::nearest),
                     filled_indices(crop.rect.y, crop.rect.height, size.height, FillMode::nearest));
}

Tensor pad(const Tensor& image, const Pad& pad) {
  const Shape before = shape_of(image);
  const Size size = shape_after(pad, before).size;
  const auto columns = filled_indices(-pad.left, size.width, before.size.width, pad.border.mode);
  const auto rows = filled_indices(-pad.top, size.height, before.size.height, pad.border.mode);
  if (pad.border.mode != FillMode::constant) return select_grid(image, columns, rows);

  std::vector<int> numbers;
  numbers.reserve(size.area());
  for (const int row : rows) {
    for (const int column : columns) numbers.push_back(pixel_number(column, row, before.size.width));
  }
  return select_pixels(image, size, std::move(numbers), pad.border.value);
}

Tensor orient(const Tensor& image, const Orient& orient) {
  const Tensor turned = orient.transpose ? transposed(image) : image;
  const auto indices = [](int length, bool flip) {
    auto all = filled_indices(0, length, length, FillMode::nearest);
    if (flip) std::ranges::reverse(all);
    return all;
  };
  const Size size = shape_of(turned).size;
  return select_grid(turned, indices(size.width, orient.flip_x), indices(size.height, orient.flip_y));
}

Tensor resize_nearest(const Tensor& image, const Resample& resample) {
  const auto [across, down] = resize_axes(resample, shape_of(image).size);
  return select_grid(image, across.first, down.first);
}

Tensor warp_nearest(const Tensor& image, const Warp& warp) {
  const Size before = shape_of(image).size;
  const auto nearest = [&](double at, int length) { return fill_index(std::llrint(at), length, warp.border.mode); };
  std::vector<int> numbers;
  numbers.reserve(warp.size.area());
  for_each_sample(warp, [&](std::span<const Point> row) {
    for (const auto [x, y] : row) {
      numbers.push_back(pixel_number(nearest(x, before.width), nearest(y, before.height), before.width));
    }
  });
  return select_pixels(image, warp.size, std::move(numbers), warp.border.value);
}

Tensor erase(const Tensor& image, const Erase& erase) {
  const Size size = shape_of(image).size;
  std::vector<int> numbers(size.area());
  std::iota(numbers.begin(), numbers.end(), 0);
  for (const Rect hole : erase.holes) {
    for (int y = hole.y; y < hole.bottom(); ++y) {
      std::fill_n(numbers.begin() + pixel_number(hole.x, y, size.width), hole.width, -1);
    }
  }
  return select_pixels(image, size, std::move(numbers), erase.color);
}

}  // namespace augmill::ascend::aclnn
