#pragma once

#include "cpu/renderer.hpp"
#include "plan/sampled_plan.hpp"

namespace augmill {

// An image that others are laid on. What has not been drawn is unspecified.
class Canvas {
 public:
  // An 8-bit one lives in `buffer`.
  Canvas(Shape shape, PixelBuffer& buffer);

  void fill(Rect rect, Color color);  // Only an 8-bit one.

  // `image` has the size of `rect`.
  void copy(const RenderResult& image, Rect rect);

  // The same, where `rect` is a part of the paste's place.
  void paste(const RenderResult& image, Rect rect, const Paste& paste);

  [[nodiscard]] ImageSource source() const;

 private:
  ImageView pixels_;
  Planes planes_;  // In their place, for a deep image.
};

}  // namespace augmill
