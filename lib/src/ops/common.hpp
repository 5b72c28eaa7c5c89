#pragma once

#include <array>
#include <string_view>
#include <vector>

#include <cmath>
#include <numbers>
#include <optional>
#include "ops/plan_builder.hpp"

// Parameters that several operators share, and their lowering.

namespace augmill::ops {

Parameter fill_mode_parameter(FillMode& mode);
Parameter blur_fill_parameter(FillMode& mode);
Parameter fill_value_parameter(Color& color);
Parameter partner_steps_parameter(std::vector<Step>& steps);
Choice interpolation_choice(Interpolation& kernel);

struct ResizeOptions {
  Interpolation interpolation = Interpolation::bilinear;
  bool antialias = true;

  // `own`, followed by these options.
  std::vector<Parameter> after(std::vector<Parameter> own);
  // Stretches the whole image.
  void resize(PlanBuilder& builder, Size size) const;
};

struct WarpOptions {
  Sampling interpolation = Sampling::bilinear;
  FillMode fill_mode = FillMode::constant;
  Color fill_value{};

  // `own`, followed by these options.
  std::vector<Parameter> after(std::vector<Parameter> own);
  void warp(PlanBuilder& builder, Map output_to_input, Size size) const;
};

// Neither adds a stage that would change nothing.
void crop_to(PlanBuilder& builder, Rect rect);
void pad_to(PlanBuilder& builder, Size size, int left, int top, Border border);

// Multiplies the distance of each pixel from its gray.
ChannelMix away_from_gray(double factor);

// A part of `outer`, with the smaller half of the excess on the left and top.
Rect centred(Size inner, Size outer);

inline double radians(double degrees) { return degrees * std::numbers::pi / 180; }

// The cosine and the sine. Quarter turns are exact, so that they land on whole pixels.
inline Point unit_vector(double degrees) {
  const Point unit{std::cos(radians(degrees)), std::sin(radians(degrees))};
  return std::fmod(degrees, 90) == 0 ? Point{std::round(unit.x), std::round(unit.y)} : unit;
}

// Crops that keep objects whole.

enum class KeepObjects : std::uint8_t { none, one, all };

Parameter keep_objects_parameter(KeepObjects& keep);

// The pixels that a crop is to hold; nothing if there are no objects. `one` prefers an object that fits in `room`.
std::optional<Rect> pixels_to_keep(const PlanBuilder& builder, KeepObjects keep, Size room);

inline bool fits_in(Rect kept, Size room) { return kept.width <= room.width && kept.height <= room.height; }

// The corners at which a crop of `size` holds `kept`, as a rectangle. Where it is too small, those at which it lies
// inside `kept`.
Rect corners_holding(Rect kept, Size size, Size image);

}  // namespace augmill::ops
