#include <fmt/core.h>
#include <yaml-cpp/binary.h>

#include <algorithm>
#include <cmath>

#include "annotation/raster.hpp"
#include "augmill/error.hpp"
#include "dataset/labelme/shapes.hpp"

namespace augmill {

RleMask decode_shape_mask(const std::string& base64, Point first, Point last, Size image) {
  // yaml-cpp 0.7 indexes its table with a signed char, and crashes on any other byte.
  const bool is_ascii = std::ranges::all_of(base64, [](unsigned char byte) { return byte < 0x80; });
  const Bytes png = is_ascii ? YAML::DecodeBase64(base64) : Bytes{};
  constexpr std::string_view signature = "\x89PNG";
  if (!as_text(png).starts_with(signature)) throw InputError{"its mask is not a PNG in base64"};
  const Size size = read_header(png, {}, 4 * image.area()).stored;
  const Point origin{std::trunc(first.x), std::trunc(first.y)};
  if (std::abs(last.x - first.x + 1 - size.width) > 1 || std::abs(last.y - first.y + 1 - size.height) > 1)
    throw InputError{
        fmt::format("its mask is {}x{}, which does not match the box that its points span", size.width, size.height)};

  const Mask mask = decode_mask(png);
  const auto within = [](double position, int length) {
    return static_cast<int>(std::clamp<double>(position, 0, length));
  };
  const int top = within(origin.y, image.height), bottom = within(origin.y + size.height, image.height);
  std::vector<Rect> stretches;
  for (int x = within(origin.x, image.width); x < within(origin.x + size.width, image.width); ++x)
    for (int y = top; y < bottom; ++y) {
      if (value_at(mask, static_cast<std::size_t>((y - origin.y) * size.width + x - origin.x)) == 0) continue;
      if (!stretches.empty() && stretches.back().x == x && stretches.back().bottom() == y)
        ++stretches.back().height;
      else
        stretches.push_back({x, y, 1, 1});
    }
  return rle_of(image, stretches);
}

std::string encode_shape_mask(const RleMask& rle) {
  const Box box = bounds(rle);
  const Rect rect{static_cast<int>(box.x), static_cast<int>(box.y), static_cast<int>(box.width),
                  static_cast<int>(box.height)};
  const Bytes png = encode_mask({.size = rect.size(), .samples = unpacked(cropped(rle, rect))});
  return YAML::EncodeBase64(png.data(), png.size());
}

}  // namespace augmill
