#pragma once

#include <array>
#include <string_view>
#include <vector>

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

}  // namespace augmill::ops
