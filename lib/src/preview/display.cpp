#include "preview/display.hpp"

#include <algorithm>

namespace augmill::preview {
namespace {

Planes shown_channels(Planes image) {
  image.channels.resize(image.channels.size() < 3 ? 1 : 3);
  return image;
}

}  // namespace

Display::Display(const InputImage& original) {
  const Shape shape = original.header().oriented();
  if (shape.type == SampleType::u8) return;
  const Planes image = shown_channels(original.crop(whole(shape.size)).planes());
  range_ = range_shown({.percentile = {1, 99.8}}, image);
  if (range_.low == range_.high) range_ = range_shown({.percentile = {0, 100}}, image);
  if (range_.low == range_.high) range_ = range_shown({}, image);
}

cv::Mat3b Display::rgb_of(const Planes& image) const {
  const Planes shown = to_eight_bits(shown_channels(image), range_);
  const auto [width, height] = shown.size();
  const int square = std::max(2, std::max(width, height) / 24);
  cv::Mat3b rgb(height, width);
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x) {
      const float ground = (x / square + y / square) % 2 == 0 ? 110 : 150;
      const float cover = shown.alpha.empty() ? 1 : shown.alpha(y, x) / 255;
      for (int c = 0; c < 3; ++c)
        rgb(y, x)[c] = cv::saturate_cast<std::uint8_t>(
            ground + cover * (shown.channels[c % shown.channels.size()](y, x) - ground));
    }
  return rgb;
}

}  // namespace augmill::preview
