#pragma once

#include <array>
#include <cstdint>
#include <variant>

#include <memory>
#include <utility>
#include "augmill/options.hpp"
#include "image/pixels.hpp"
#include "image/planes.hpp"

namespace augmill {

// A decoded image: a view of 8-bit gray or RGB pixels, or shared planes of any samples.
class Image {
 public:
  Image() = default;
  // NOLINTNEXTLINE(*-explicit-*): without an `owner`, the caller keeps the pixels alive.
  Image(ImageView view, std::shared_ptr<const PixelBuffer> owner = {}) : data_(view), owner_(std::move(owner)) {}
  Image(Planes planes) : data_(std::move(planes)) {}  // NOLINT(*-explicit-*)

  [[nodiscard]] Shape shape() const;
  [[nodiscard]] Image crop(Rect rect) const;  // Copies no samples.

  [[nodiscard]] bool is_view() const { return std::holds_alternative<ImageView>(data_); }
  [[nodiscard]] const ImageView& view() const { return std::get<ImageView>(data_); }
  [[nodiscard]] Planes planes() const;           // Converts a view.
  ImageView as_view(PixelBuffer& buffer) const;  // Converts 8-bit gray or RGB planes, into `buffer`.

  // A copy with interleaved samples, and any alpha last.
  [[nodiscard]] cv::Mat to_mat() const;

 private:
  std::variant<ImageView, Planes> data_;
  std::shared_ptr<const PixelBuffer> owner_;
};

// The array that an image becomes under the `layout` and `dtype` of WriteOptions.
struct TensorShape {
  std::array<int, 3> sides{};
  int depth = CV_8U;  // OpenCV's name for the type of an element.

  [[nodiscard]] std::size_t bytes() const {
    return std::size_t{1} * sides[0] * sides[1] * sides[2] * CV_ELEM_SIZE(depth);
  }
  bool operator==(const TensorShape&) const = default;
};

// Throws InputError unless `mean` and `std` each have one value for all channels, or one value for each channel.
TensorShape tensor_shape(Shape shape, const WriteOptions& options);

// Writes exactly the bytes of that array: a slot of a batch, or the body of a .npy. `out` is aligned for its elements.
void write_tensor(const Image& image, const WriteOptions& options, std::uint8_t* out);

}  // namespace augmill
