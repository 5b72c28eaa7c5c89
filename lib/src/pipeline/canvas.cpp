#include "pipeline/canvas.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <opencv2/imgproc.hpp>

#include <utility>
#include "annotation/paste.hpp"
#include "cpu/stages.hpp"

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
      if (lower.meaning.alpha_is_data && !lower.alpha.empty()) {
        lower.alpha(at) += static_cast<float>(weight * (upper.alpha(y, x) - lower.alpha(at)));
      } else if (!lower.alpha.empty()) {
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

void Canvas::Patch::draw_row(int y, std::uint8_t* out) const {
  if (pixels.data == nullptr) {
    const std::array<std::uint8_t, 4> pixel{color[0], color[1], color[2], 0};
    for (std::ptrdiff_t x = 0; x < rect.width; ++x) std::memcpy(out + 4 * x, pixel.data(), 4);
    return;
  }
  std::copy_n(pixels.row(y), 4 * rect.width, out);
  // A cached image comes from main memory, and the processor does not foresee the jump from row to row.
  for (int x = 0; x < rect.width; x += 16) __builtin_prefetch(pixels.at(x, std::min(y + 2, rect.height - 1)));
}

void Canvas::draw_patches() {
  for (const Patch& patch : std::exchange(patches_, {}))
    for (int y = 0; y < patch.rect.height; ++y) patch.draw_row(y, pixels_.pixels.at(patch.rect.x, patch.rect.y + y));
  has_pixels_ = true;
}

Image Canvas::image() {
  if (!planes_.channels.empty()) return planes_;
  draw_patches();
  return pixels_;
}

std::optional<ImageView> Canvas::warp(const Warp& stage, Rect shown, PixelBuffer& buffer) const {
  if (has_pixels_ || !planes_.channels.empty()) return std::nullopt;
  const Pixels row{pixels_.pixels.data, shown.size(), 0}, out = buffer.reshape(stage.size);
  const auto load_row = [&](int y) {
    for (const Patch& patch : patches_)
      if (const int own = shown.y + y - patch.rect.y; own >= 0 && own < patch.rect.height)
        patch.draw_row(own, row.at(patch.rect.x - shown.x, 0));
  };
  if (!cpu::warp_affine_fixed({&stage, 1}, row, out, load_row)) return std::nullopt;
  return ImageView{out, pixels_.channels};
}

void Canvas::fill(Rect rect, Color color) { patches_.push_back({rect, {}, color}); }

void Canvas::copy(const Image& image, Rect rect, bool lasts) {
  if (planes_.channels.empty()) {
    PixelBuffer converted;
    patches_.push_back({rect, image.as_view(converted).pixels});
    if (!lasts || !image.is_view()) draw_patches();
    return;
  }
  const Planes planes = image.planes();
  if (std::exchange(is_blank_, false)) planes_.meaning = planes.meaning;
  if (!planes_.meaning.nodata) planes_.meaning.nodata = planes.meaning.nodata;
  for (std::size_t channel = 0; channel < planes_.channels.size(); ++channel)
    planes.channels[channel].copyTo(planes_.channels[channel](to_cv(rect)));
  if (!planes_.alpha.empty()) planes.alpha.copyTo(planes_.alpha(to_cv(rect)));
}

void Canvas::paste(const Image& image, Rect rect, const Paste& paste, bool lasts) {
  if (paste.polygons.empty() && paste.opacity == 1) {
    copy(image, rect, lasts);
    return;
  }
  const cv::Mat1b opacities = paste.polygons.empty() ? cv::Mat1b{} : object_opacity(paste, rect);
  if (!planes_.channels.empty()) {
    const Planes upper = image.planes();
    if (!planes_.meaning.nodata) planes_.meaning.nodata = upper.meaning.nodata;
    blend_planes(planes_, upper, rect, opacities, paste.opacity);
    return;
  }
  draw_patches();
  PixelBuffer converted;
  const Pixels upper = image.as_view(converted).pixels;
  constexpr int one = 1 << 16;
  const auto weight = static_cast<int>(std::lround(paste.opacity * one));
  const auto mix = [](std::uint8_t& under, int over, int by) { under += ((over - under) * by + one / 2) >> 16; };
  for (int y = 0; y < rect.height; ++y) {
    std::uint8_t* under = pixels_.pixels.at(rect.x, rect.y + y);
    const std::uint8_t* over = upper.row(y);
    const int bytes = 4 * rect.width;
    if (opacities.empty())
      for (int at = 0; at < bytes; ++at) mix(under[at], over[at], weight);
    else
      for (int at = 0; at < bytes; ++at) mix(under[at], over[at], 257 * opacities(y, at / 4));
  }
}

}  // namespace augmill
