// The transforms that make an array of an image. They become the recipe's `output` keys.

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "recipe/albumentations/transform.hpp"

namespace augmill::albumentations {
namespace {

// What white becomes when it is divided by `most`. A saved pipeline does not state the images' type, so `most`
// must show it: 10 bits or more are held in 16, and 1 with `has_fractions` is the white of floats.
double white_over(Transform& t, std::string_view key, bool has_fractions = false) {
  const double most = t.number(key, 255), white = t.context().white;
  if (most <= 0) t.refuse_value(key, "a positive number");
  if (white != 255) return white / most;
  if (most == 1 && has_fractions) {
    t.notice(fmt::format("{} is converted for images of floats from 0 to 1", key));
    return 1;
  }
  const bool is_deep = most >= 1023;
  if (most != 255) t.notice(fmt::format("{} is converted for images of {} bits", key, is_deep ? 16 : 8));
  return (is_deep ? 65535 : 255) / most;
}

std::vector<double> channel_values(Transform& t, std::string_view key, std::vector<double> usual) {
  const Json& given = t.value(key);
  if (given.is_number())
    usual = {given.get<double>()};
  else if (!given.empty() && is_numbers(given, given.size()))
    usual = given.get<std::vector<double>>();
  else if (!given.is_null())
    t.refuse_value(key, "a number, or one for each channel");
  return usual;
}

void normalize_array(Transform& t) {
  Context& context = t.context();
  if (const std::string kind = t.text("normalization", "standard"); kind != "standard")
    t.refuse(fmt::format(
        R"(the normalization "{}" has no equivalent in augmill, which uses one mean and std for all images)", kind));
  if (!context.mean.empty()) t.refuse("a second Normalize has no equivalent in augmill");
  context.mean = channel_values(t, "mean", {0.485, 0.456, 0.406});
  context.std = channel_values(t, "std", {0.229, 0.224, 0.225});
  if (std::ranges::min(context.std) <= 0) t.refuse_value("std", "positive numbers");
  const double white = white_over(t, "max_pixel_value", std::ranges::max(context.std) < 1);
  for (double& value : context.mean) value /= white;
  for (double& value : context.std) value /= white;
  context.settings["output"].update({{"dtype", "float32"}, {"mean", context.mean}, {"std", context.std}});
  t.notice("it applies to arrays in Python and to .npy files; an image file that a run writes is not normalized");
}

}  // namespace

bool is_array_transform(std::string_view name) {
  return name == "Normalize" || name == "ToTensorV2" || name == "ToFloat" || name == "FromFloat";
}

void read_array_transform(Transform& t) {
  Context& context = t.context();
  if (t.name() == "Normalize") {
    normalize_array(t);
  } else if (t.name() == "ToTensorV2") {
    t.ignore({"transpose_mask"});  // A mask of classes has no channels.
    context.settings["output"]["layout"] = "channels_first";
  } else if (!context.mean.empty()) {
    t.refuse("after Normalize, it has no equivalent in augmill");
  } else if (t.name() == "ToFloat") {
    context.white = white_over(t, "max_value");
  } else {
    t.ignore({"dtype", "max_value"});
    context.white = 255;
  }
}

void settle_array_type(Context& context) {
  if (context.white == 255 || !context.mean.empty()) return;
  context.settings["output"]["dtype"] = "float32";
  if (context.white != 1) context.settings["output"]["std"] = {1 / context.white};
}

}  // namespace augmill::albumentations
