#pragma once

#include <optional>
#include <vector>

#include "image/image.hpp"
#include "plan/sampled_plan.hpp"

namespace augmill {

// An image that others are laid on. What has not been drawn is unspecified.
//
// Fills, and copies of images that last, are put off until the pixels are needed. A mosaic's canvas is larger than the
// processor's cache, and `warp` does without it.
class Canvas {
 public:
  // An 8-bit canvas lives in `buffer`.
  Canvas(Shape shape, PixelBuffer& buffer);

  void fill(Rect rect, Color color);  // Only for an 8-bit canvas.

  // `image` has the size of `rect`. If it `lasts`, its pixels outlive the canvas.
  void copy(const Image& image, Rect rect, bool lasts);

  // The same, where `rect` is a part of the paste's place.
  void paste(const Image& image, Rect rect, const Paste& paste, bool lasts);

  [[nodiscard]] Image image();

  // The fixed-point warp of the part `shown`, which holds all that was drawn, straight from the images that were
  // copied. Nothing if some pixels have been drawn already, or if the warp does more than scale and shift.
  [[nodiscard]] std::optional<ImageView> warp(const Warp& stage, Rect shown, PixelBuffer& buffer) const;

 private:
  struct Patch {
    Rect rect;
    Pixels pixels;  // Without any, the rectangle has one colour.
    Color color{};

    void draw_row(int y, std::uint8_t* out) const;  // `y` counts from its top.
  };

  void draw_patches();

  std::vector<Patch> patches_;  // Those that are not drawn yet, from the lowest.
  bool has_pixels_ = false;
  ImageView pixels_;
  Planes planes_;         // In their place, for a deep image.
  bool is_blank_ = true;  // The first image that is copied says what the samples mean.
};

}  // namespace augmill
