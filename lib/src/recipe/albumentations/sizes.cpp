// Resizing, cropping and padding.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "recipe/albumentations/transform.hpp"

namespace augmill::albumentations {
namespace {

// `size` is [height, width], and older files have those two keys.
Json sized_step(std::string_view op, Transform& t) {
  const auto [height, width] = t.has("size") ? t.pair("size") : std::array{t.number("height"), t.number("width")};
  t.context().side = std::min(width, height);
  return {{"op", op}, {"width", json_number(width)}, {"height", json_number(height)}};
}

Json resize(Transform& t) { return with_kernel(sized_step("resize", t), t); }

Json max_size(Transform& t, const char* side, const char* fit) {
  Json step = plain_step("resize");
  if (const Json& bounds = t.value("max_size_hw"); !t.has("max_size") && !bounds.is_null()) {
    if (!bounds.is_array() || bounds.size() != 2) t.refuse_value("max_size_hw", "a height and a width");
    if (!bounds[1].is_null()) step["width"] = bounds[1];
    if (!bounds[0].is_null()) step["height"] = bounds[0];
    if (step.size() == 3) step["fit"] = fit;
    return with_kernel(step, t);
  }
  // A list holds choices, and is not a range.
  const Json sizes = t.value("max_size").is_array() ? t.value("max_size") : Json::array({t.whole("max_size", 1024)});
  if (sizes.empty()) t.refuse_value("max_size", "one size or more");
  step[side] = nullptr;
  step = with_kernel(step, t);
  Json steps;
  for (const Json& size : sizes) {
    step[side] = size;
    steps.push_back(step);
  }
  return one_of(steps);
}

Json letter_box(Transform& t) {
  Json fitted = resize(t), pad = sized_step("pad", t);
  fitted["fit"] = "inside";
  pad["position"] = t.text("position", "center");
  return sequence(Json::array({fitted, with_border(pad, t)}));
}

Json random_scale(Transform& t) {
  if (t.value("scale_limit").is_object()) t.refuse("a separate scale for each axis has no equivalent in augmill");
  return with_kernel({{"op", "resize"}, {"scale", t.span("scale_limit", {{-0.1, 0.1}}, Lone::either_sign) + 1}}, t);
}

Json random_resized_crop(Transform& t) {
  Json step = sized_step("random_resized_crop", t);
  const Span area = t.span("scale", {{0.08, 1}});
  if (t.text("sampling_method", "standard") != "standard")
    t.omit("only the standard sampling_method has an equivalent in augmill");
  if (area.high > 1)
    t.notice("a scale above 1 never fits, so it is not drawn, and the fallback to a centre crop is rarer");
  step["area"] = area.clamped(0, 1);
  step["aspect"] = t.span("ratio", {{0.75, 4.0 / 3}});
  return with_kernel(step, t);
}

Json random_sized_crop(Transform& t) {
  const Json crop{{"op", "crop"},
                  {"height", t.span("min_max_height")},
                  {"aspect", t.span("w2h_ratio", {{1, 1}})},
                  {"position", "random"}};
  return sequence(Json::array({crop, resize(t)}));
}

Json after_padding(const Json& crop, Transform& t, const Json& width, const Json& height) {
  if (!t.flag("pad_if_needed", false)) {
    t.ignore({"pad_position", "border_mode", "fill", "fill_mask", "pad_mode", "pad_cval", "pad_cval_mask"});
    return crop;
  }
  const Json pad{{"op", "pad"}, {"width", width}, {"height", height}, {"position", t.text("pad_position", "center")}};
  return sequence(Json::array({with_border(pad, t), crop}));
}

Json placed_crop(Transform& t, const char* position) {
  Json step = sized_step("crop", t);
  step["position"] = position;
  return after_padding(step, t, step["width"], step["height"]);
}

Json fixed_crop(Transform& t) {
  const int x = t.whole("x_min", 0), y = t.whole("y_min", 0), right = t.whole("x_max", 1024),
            bottom = t.whole("y_max", 1024);
  if (t.flag("pad_if_needed", false)) t.notice("a small image is padded until it holds the whole rectangle");
  return after_padding({{"op", "crop"}, {"width", right - x}, {"height", bottom - y}, {"x", x}, {"y", y}}, t, right,
                       bottom);
}

Json pad_if_needed(Transform& t) {
  t.ignore({"padding"});
  Json step = plain_step("pad");
  for (const std::string side : {"width", "height"}) {
    const int least = t.whole("min_" + side, 1024);
    if (t.has("pad_" + side + "_divisor"))
      step[side + "_multiple"] = t.whole("pad_" + side + "_divisor");
    else
      step[side] = least;
  }
  step["position"] = t.text("position", "center");
  return with_border(step, t, t.saved_before({2, 0, 0}) ? 4 : 0);
}

// One number, or x and y, or left, top, right and bottom.
Json fixed_pad(Transform& t) {
  const Json widths = t.value("padding").is_array() ? t.value("padding") : Json::array({t.whole("padding", 0)});
  if (widths.empty() || 4 % widths.size() != 0) t.refuse_value("padding", "1, 2 or 4 widths");
  Json step = plain_step("pad");
  for (std::size_t index = 0; const char* edge : {"left", "top", "right", "bottom"})
    step[edge] = widths[index++ % widths.size()];
  return with_border(step, t);
}

// Here a list is never a colour: a pair is a range of intensities, and a longer list holds intensities to choose from.
Json with_drawn_fill(Json step, Transform& t) {
  const std::string_view key = t.whichever({"fill", "pad_cval"});
  if (!t.value(key).is_array()) return with_border(step, t);
  step["fill_value"] = 0;
  step = with_border(step, t);
  if (step["fill_mode"] != "constant") return step;

  std::vector<double> intensities;
  if (const Json& given = t.value(key); given.size() != 2) {
    if (given.empty()) t.refuse_value(key, "one level or more");
    t.notice("the fill is one of the listed intensities, as in Albumentations, and not a colour");
    for (const Json& intensity : given) intensities.push_back(t.as_span(intensity, key).low);
  } else if (const Span range = t.span(key); range.is(range.low)) {
    intensities.push_back(range.low);
  } else {
    t.notice("the range of the fill is approximated by five levels");
    for (const double share : {0.1, 0.3, 0.5, 0.7, 0.9}) intensities.push_back(std::lerp(range.low, range.high, share));
  }
  Json steps;
  for (const double intensity : intensities) {
    step["fill_value"] = std::lround(std::clamp(intensity, 0.0, 255.0));
    steps.push_back(step);
  }
  return one_of(steps);
}

Json chosen_crop_and_pad(Transform& t, std::string_view key) {
  const Json& choices = t.value(key);
  if (!choices.is_array() || choices.empty()) t.refuse_value(key, "one number or more");
  if (t.flag("sample_independently", true) && choices.size() > 1)
    t.omit("a separate choice for each edge, as sample_independently makes, has no equivalent in augmill");
  Json step{{"op", "crop_and_pad"},
            {"unit", key == "px_choices" ? "pixels" : "fraction"},
            {"keep_size", t.flag("keep_size", true)}};
  step = with_kernel(step, t);
  Json steps;
  for (const Json& choice : choices) {
    for (const char* edge : {"top", "right", "bottom", "left"}) step[edge] = t.as_span(choice, key);
    steps.push_back(with_drawn_fill(step, t));
  }
  return one_of(steps);
}

Json crop_and_pad(Transform& t) {
  if (const std::string_view choices = t.whichever({"px_choices", "percent_choices"}); t.has(choices))
    return chosen_crop_and_pad(t, choices);
  const std::string_view key = t.whichever({"px", "percent"});
  const Json& given = t.value(key);
  const bool per_edge = given.is_array() && given.size() == 4;
  Json step = plain_step("crop_and_pad");
  for (std::size_t index = 0; const char* edge : {"top", "right", "bottom", "left"}) {
    Span move = t.as_span(per_edge ? given[index++] : given, key);
    if (key == "px" && move.high > move.low) move.high -= 1;  // It is drawn with randrange.
    step[edge] = move;
  }
  if (!t.flag("sample_independently", true) && step["top"].is_array())
    t.omit("sample_independently=False has no equivalent in augmill");
  step["unit"] = key == "px" ? "pixels" : "fraction";
  step["keep_size"] = t.flag("keep_size", true);
  return with_drawn_fill(with_kernel(step, t), t);
}

Json crop_from_borders(Transform& t) {
  Json step = plain_step("crop_and_pad");
  for (const std::string edge : {"left", "top", "right", "bottom"})
    step[edge] = Span{-t.number("crop_" + edge, 0.1), 0};
  step["unit"] = "fraction";
  return step;
}

void notice_erosion(Transform& t, std::string_view key) {
  if (t.number(key, 0) > 0) t.notice(fmt::format("{} lets a crop cut into boxes, but augmill keeps them whole", key));
}

Json box_safe_crop(Transform& t) {
  notice_erosion(t, "erosion_rate");
  return {{"op", "crop"}, {"keep_objects", "all"}};
}

Json crop_with_an_object(Transform& t) {
  Json step = sized_step("crop", t);
  step.update({{"position", "random"}, {"keep_objects", "one"}});
  return step;
}

Json crop_with_a_box(Transform& t) {
  notice_erosion(t, "erosion_factor");
  return crop_with_an_object(t);
}

Json crop_with_a_mask_pixel(Transform& t) {
  if (!t.value("ignore_values").empty() || !t.value("ignore_channels").empty())
    t.omit("ignore_values and ignore_channels have no equivalent in augmill");
  return crop_with_an_object(t);
}

// Four cells, and a window of them that the point where they meet moves through.
Json mosaic(Transform& t) {
  if (t.pair("grid_yx", {{2, 2}}) != std::array{2.0, 2.0})
    t.refuse("only a grid_yx of 2 by 2 has an equivalent in augmill");
  t.ignore({"metadata_key"});
  t.notice("the other three images come from the dataset");
  const auto [height, width] = t.pair("target_size", {{512, 512}});
  const auto [cell_height, cell_width] = t.pair("cell_shape", {{512, 512}});
  const bool covers = t.text("fit_mode", "cover") == "cover";
  const Json fill = t.color("fill"), cell{{"width", json_number(cell_width)}, {"height", json_number(cell_height)}};
  t.context().mask_fills.push_back(t.whole("fill_mask", 0));
  t.context().side = std::min(width, height);

  Json fitted = with_kernel({{"op", "resize"}, {"fit", covers ? "crop" : "pad"}}, t);
  fitted.update(cell);
  if (!covers) fitted["fill_value"] = fill;
  const Span travel = t.span("center_range", {{0.3, 0.7}});
  const auto centre = [&](double of_cell, double side) {
    return (travel * (side - 2 * of_cell) + of_cell) * (1 / side);
  };
  const Span x = centre(cell_width, width), y = centre(cell_height, height);
  if (std::abs(x.low - y.low) + std::abs(x.high - y.high) > 1e-6)
    t.notice("the centre has the same range on both axes");
  const Span both = Span{(x.low + y.low) / 2, (x.high + y.high) / 2}.clamped(0, 1);
  return sequence(Json::array({fitted,
                               {{"op", "mosaic"},
                                {"width", json_number(width)},
                                {"height", json_number(height)},
                                {"center", both},
                                {"fit", "none"},
                                {"fill_value", fill},
                                {"steps", Json::array({fitted})}}}));
}

}  // namespace

std::span<const Conversion> size_conversions() {
  static constexpr std::array table{
      Conversion{"Resize", resize},
      Conversion{"LongestMaxSize", [](Transform& t) { return max_size(t, "longer", "inside"); }},
      Conversion{"SmallestMaxSize", [](Transform& t) { return max_size(t, "shorter", "outside"); }},
      Conversion{"LetterBox", letter_box},
      Conversion{"RandomScale", random_scale},
      Conversion{"RandomResizedCrop", random_resized_crop},
      Conversion{"RandomSizedCrop", random_sized_crop},
      Conversion{"RandomCrop", [](Transform& t) { return placed_crop(t, "random"); }},
      Conversion{"CenterCrop", [](Transform& t) { return placed_crop(t, "center"); }},
      Conversion{"Crop", fixed_crop},
      Conversion{"BBoxSafeRandomCrop", box_safe_crop},
      Conversion{"RandomSizedBBoxSafeCrop",
                 [](Transform& t) { return sequence(Json::array({box_safe_crop(t), resize(t)})); }},
      Conversion{"AtLeastOneBBoxRandomCrop", crop_with_a_box},
      Conversion{"CropNonEmptyMaskIfExists", crop_with_a_mask_pixel},
      Conversion{"Mosaic", mosaic},
      Conversion{"RandomCropFromBorders", crop_from_borders},
      Conversion{"CropAndPad", crop_and_pad},
      Conversion{"PadIfNeeded", pad_if_needed},
      Conversion{"Pad", fixed_pad},
  };
  return table;
}

}  // namespace augmill::albumentations
