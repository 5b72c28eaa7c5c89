#include "pipeline/canvas.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "annotation/paste.hpp"

namespace augmill {

namespace {

cv::Rect to_cv(Rect rect) { return {rect.x, rect.y, rect.width, rect.height}; }

// Of a pasted object, over `rect`. OpenCV's blur of 8-bit samples is the same on every processor.
cv::Mat1b object_opacity(const Paste& paste, Rect rect) {
  cv::Mat1b opacity = coverage_of(paste);
  const int side = 2 * static_cast<int>(std::ceil(paste.feather)) + 1;
  if (paste.feather > 0) cv::GaussianBlur(opacity, opacity, {side, side}, paste.feather / 2, 0, cv::BORDER_REPLICATE);
  return opacity(to_cv(rect) - cv::Point{paste.place.x, paste.place.y});
}

// Colours count by their alpha, where there is one.
void blend_planes(Planes& lower, const Planes& upper, Rect rect, const cv::Mat1b& opacities, double opacity) {
  for (int y = 0; y < rect.height; ++y)
    for (int x = 0; x < rect.width; ++x) {
      const cv::Point at{rect.x + x, rect.y + y};
      double weight = opacities.empty() ? opacity : opacities(y, x) / 255.0;
      if (!lower.alpha.empty()) {
        const double own = weight * upper.alpha(y, x), both = own + (1 - weight) * lower.alpha(at);
        lower.alpha(at) = static_cast<float>(both);
        if (both > 0) weight = own / both;
      }
      for (std::size_t channel = 0; channel < lower.channels.size() && weight > 0; ++channel) {
        float& sample = lower.channels[channel](at);
        const float over = upper.channels[channel](y, x);
        sample = weight == 1 ? over : static_cast<float>(sample + weight * (over - sample));
      }
    }
}

}  // namespace

Canvas::Canvas(Shape shape, PixelBuffer& buffer) {
  if (!shape.is_deep()) {
    pixels_ = {buffer.reshape(shape.size), shape.channels};
    return;
  }
  planes_.type = shape.type;
  for (int channel = 0; channel < shape.channels; ++channel) planes_.channels.push_back(make_plane(shape.size));
  if (shape.alpha) planes_.alpha = make_plane(shape.size);
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the pixels.
void Canvas::fill(Rect rect, Color color) {
  if (rect.size().area() == 0) return;
  const cv::Mat area = pixels_.pixels.crop(rect).mat();
  area.row(0).setTo(cv::Scalar(color[0], color[1], color[2]));
  for (int y = 1; y < rect.height; ++y) std::copy_n(area.data, 4 * rect.width, pixels_.pixels.at(rect.x, rect.y + y));
}

void Canvas::copy(const RenderResult& image, Rect rect) {
  if (planes_.channels.empty()) image.image.pixels.mat().copyTo(pixels_.pixels.crop(rect).mat());
  for (std::size_t channel = 0; channel < planes_.channels.size(); ++channel)
    image.deep.channels[channel].copyTo(planes_.channels[channel](to_cv(rect)));
  if (!planes_.alpha.empty()) image.deep.alpha.copyTo(planes_.alpha(to_cv(rect)));
}

void Canvas::paste(const RenderResult& image, Rect rect, const Paste& paste) {
  if (paste.polygons.empty() && paste.opacity == 1) {
    copy(image, rect);
    return;
  }
  const cv::Mat1b opacities = paste.polygons.empty() ? cv::Mat1b{} : object_opacity(paste, rect);
  if (!planes_.channels.empty()) {
    blend_planes(planes_, image.deep, rect, opacities, paste.opacity);
    return;
  }
  constexpr int one = 1 << 16;
  const auto weight = static_cast<int>(std::lround(paste.opacity * one));
  const auto mix = [](std::uint8_t& under, int over, int by) { under += ((over - under) * by + one / 2) >> 16; };
  for (int y = 0; y < rect.height; ++y) {
    std::uint8_t* under = pixels_.pixels.at(rect.x, rect.y + y);
    const std::uint8_t* over = image.image.pixels.row(y);
    const int bytes = 4 * rect.width;
    if (opacities.empty())
      for (int at = 0; at < bytes; ++at) mix(under[at], over[at], weight);
    else
      for (int at = 0; at < bytes; ++at) mix(under[at], over[at], 257 * opacities(y, at / 4));
  }
}

ImageSource Canvas::source() const { return planes_.channels.empty() ? ImageSource{pixels_} : planes_; }

}  // namespace augmill
