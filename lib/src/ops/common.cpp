#include "ops/common.hpp"

#include <utility>

namespace augmill::ops {

Parameter fill_mode_parameter(FillMode& mode) {
  static constexpr std::array<std::string_view, 5> names{"constant", "nearest", "wrap", "mirror", "reflect"};
  return {"fill_mode", Choice{&mode, names}, "How pixels beyond the image's edge are filled."};
}

Parameter blur_fill_parameter(FillMode& mode) {
  Parameter parameter = fill_mode_parameter(mode);
  parameter.help = "How pixels beyond the image's edge are filled. `constant` is black.";
  return parameter;
}

Parameter fill_value_parameter(Color& color) {
  return {"fill_value", &color, "The fill colour, if the fill is constant."};
}

Parameter partner_steps_parameter(std::vector<Step>& steps) {
  return {"steps", StepList{&steps},
          "Steps that are applied to each of the other images before mixing, after `preprocess`."};
}

Choice interpolation_choice(Interpolation& kernel) {
  static constexpr std::array<std::string_view, 5> names{"bilinear", "nearest", "bicubic", "lanczos3", "lanczos5"};
  return {&kernel, names};
}

std::vector<Parameter> ResizeOptions::after(std::vector<Parameter> own) {
  own.push_back({"interpolation", interpolation_choice(interpolation), "The resampling kernel."});
  own.push_back({"antialias", &antialias, "Widen the kernel when shrinking, so that fine detail does not alias."});
  return own;
}

void ResizeOptions::resize(PlanBuilder& builder, Size size) const {
  if (size != builder.size()) builder.add(Resample{to_box(whole(builder.size())), size, interpolation, antialias});
}

std::vector<Parameter> WarpOptions::after(std::vector<Parameter> own) {
  static constexpr std::array<std::string_view, 2> names{"bilinear", "nearest"};
  own.push_back({"interpolation", Choice{&interpolation, names}, "How values between pixels are interpolated."});
  own.push_back(fill_mode_parameter(fill_mode));
  own.push_back(fill_value_parameter(fill_value));
  return own;
}

void WarpOptions::warp(PlanBuilder& builder, Map output_to_input, Size size) const {
  if (size == builder.size() && output_to_input == Map{Homography{}}) return;
  builder.add(Warp{std::move(output_to_input), size, interpolation, {fill_mode, builder.to_image_color(fill_value)}});
}

void crop_to(PlanBuilder& builder, Rect rect) {
  if (rect != whole(builder.size())) builder.add(Crop{rect});
}

void pad_to(PlanBuilder& builder, Size size, int left, int top, Border border) {
  const Size before = builder.size();
  if (size == before) return;
  border.value = builder.to_image_color(border.value);
  builder.add(Pad{left, top, size.width - before.width - left, size.height - before.height - top, border});
}

ChannelMix away_from_gray(double factor) {
  ChannelMix mix;
  for (std::size_t row = 0; row < 3; ++row)
    for (std::size_t column = 0; column < 3; ++column)
      mix.rows[row][column] = (1 - factor) * gray_weights[column] + (row == column ? factor : 0);
  return mix;
}

Rect centred(Size inner, Size outer) {
  return {(outer.width - inner.width) / 2, (outer.height - inner.height) / 2, inner.width, inner.height};
}

}  // namespace augmill::ops
