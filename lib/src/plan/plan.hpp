#pragma once

#include <string>
#include <variant>
#include <vector>

#include "augmill/options.hpp"
#include "plan/colors.hpp"
#include "plan/effects.hpp"
#include "plan/geometry.hpp"
#include "plan/maps.hpp"

// A Plan says what becomes of one image, as plain values: no JSON, no pixels, and no randomness but noise keys.
// Visit a Stage without a catch-all, so that a new primitive fails to compile until all its readers handle it.

namespace augmill {

struct Border {
  FillMode mode = FillMode::constant;
  Color value{};  // Three equal values for a gray image.
  bool operator==(const Border&) const = default;
};

struct Crop {
  Rect rect;  // Inside the image.
  bool operator==(const Crop&) const = default;
};

struct Pad {
  int left = 0, top = 0, right = 0, bottom = 0;
  Border border;
  bool operator==(const Pad&) const = default;
};

// One of the eight symmetries of a rectangle: the transposition comes first.
struct Orient {
  bool transpose = false, flip_x = false, flip_y = false;
  bool operator==(const Orient&) const = default;
};

// Stretches `source` to `size` with a separable kernel. An operator's `source` is the whole image; the optimiser's
// may be fractional. Taps outside `source` but inside the image count, so a Crop goes first to keep them out.
struct Resample {
  Box source;
  Size size;
  Interpolation kernel = Interpolation::bilinear;
  bool antialias = true;
  bool operator==(const Resample&) const = default;
};

struct Warp {
  Map output_to_input;  // A Homography is invertible.
  Size size;
  Sampling sampling = Sampling::bilinear;
  Border border;
  bool operator==(const Warp&) const = default;
};

// Bilinear warps, in order, that read the image once: each keeps its border, but none of the images between them
// is made. All but the last are homographies, and only the first may wrap. Only the optimiser makes these.
struct WarpChain {
  std::vector<Warp> warps;
  bool operator==(const WarpChain&) const = default;
};

// Colour maps, in order, in one pass.
struct Recolor {
  std::vector<ColorMap> maps;
  bool operator==(const Recolor&) const = default;
};

// A separable blur. The taps are not negative, odd in number, and sum to 1 on each axis.
struct SeparableFilter {
  std::vector<double> x, y;
  Border border;
  bool operator==(const SeparableFilter&) const = default;
};

using Stage = std::variant<Crop, Pad, Orient, Resample, Warp, WarpChain, Recolor, SeparableFilter, Effect>;

struct Plan {
  Shape input;
  std::vector<Stage> stages;
  bool operator==(const Plan&) const = default;
};

Shape shape_after(const Stage& stage, Shape before);
Shape output_shape(const Plan& plan);

// The pixels of the largest image on the way, the input included.
std::int64_t peak_pixels(const Plan& plan);

// The map from a point of a stage's output to the point of its input, which is of size `before`.
Homography output_to_input(const Crop& crop);
Homography output_to_input(const Pad& pad);
Homography output_to_input(const Orient& orient, Size before);
Homography output_to_input(const Resample& resample);

// What applies the EXIF orientation, from an EXIF orientation of 1 to 8.
Orient from_exif(int orientation);

// The pixel of a row of `length` that stands at `index`; -1 where a constant fill does.
int fill_index(std::int64_t index, int length, FillMode mode);

// One word, to group stages by: "resample", "warp".
const char* kind_of(const Stage& stage);

// One line, for logs: "500x375x3 > crop 300x300+12+40 > resample 224x224 bilinear".
std::string describe(const Plan& plan);

// The geometry of a Plan and nothing else, for an image of `paired`, whose sides are the same whole multiple of the
// input's. Every length grows by that factor, so a crop starts and ends on a pixel of the input.
Plan paired_plan(const Plan& plan, Shape paired);

}  // namespace augmill
