// Transforms of colours and intensities.

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "recipe/albumentations/transform.hpp"

namespace augmill::albumentations {
namespace {

// Hue is in OpenCV's half-degrees, and the other two are added, on 0 to 255.
Json hue_saturation_value(Transform& t) {
  const auto shift = [&](std::string_view key, double most) { return t.span(key, {{-most, most}}, Lone::either_sign); };
  const Span saturation = shift("sat_shift_limit", 30);
  if (t.saved_before({2, 0, 0}) && saturation.high > 0)
    t.notice("gray pixels stay gray, as they do in Albumentations 2.0.8");
  return {{"op", "hsv"},
          {"hue", (shift("hue_shift_limit", 20) * 2).clamped(-360, 360)},
          {"saturation_shift", (saturation * (1.0 / 255)).clamped(-1, 1)},
          {"value_shift", (shift("val_shift_limit", 20) * (1.0 / 255)).clamped(-1, 1)}};
}

Json scaled_levels(Span brightness, Span contrast) {
  return {{"op", "brightness_contrast"},
          {"brightness", brightness.clamped(-255, 255)},
          {"contrast", contrast.clamped(0, 100)},
          {"pivot", 0}};
}

Span level_limit(Transform& t, std::string_view key) { return t.span(key, {{-0.2, 0.2}}, Lone::either_sign); }

Json brightness_contrast(Transform& t) {
  constexpr double usual_mean = 115;
  const bool from_x = t.saved_by_x(), by_max = t.flag("brightness_by_max", !from_x);
  if (t.flag("ensure_safe_range", false))
    t.omit("ensure_safe_range, or ensure_safe_output, has no equivalent in augmill");
  if (from_x && !by_max) {
    const auto factor = [&](const std::string& key) {
      return Json{
          {"op", "color_jitter"}, {key, (level_limit(t, key + "_limit") + 1).clamped(0, 100)}, {"random_order", false}};
    };
    return sequence(Json::array({factor("contrast"), factor("brightness")}));
  }
  if (!by_max)
    t.notice(fmt::format("brightness is taken as a fraction of {} levels, not of each image's mean", usual_mean));
  return scaled_levels(level_limit(t, "brightness_limit") * (by_max ? 255 : usual_mean),
                       level_limit(t, "contrast_limit") + 1);
}

Json multiplicative_noise(Transform& t) {
  const Span factor = t.span("multiplier", {{0.9, 1.1}});
  const bool per_channel = t.flag("per_channel", false);
  if (t.flag("elementwise", false)) {
    t.notice("approximated by normal noise that is as strong on a middle gray");
    const double mean = 128 * (factor.middle() - 1), sigma = 128 * (factor.high - factor.low) / std::sqrt(12.0);
    return {{"op", "gaussian_noise"},
            {"sigma", Span{sigma, sigma}},
            {"mean", Span{mean, mean}},
            {"per_channel", per_channel}};
  }
  if (per_channel) t.omit("per_channel has no equivalent in augmill");
  return scaled_levels({}, factor);
}

Json color_jitter(Transform& t) {
  Json step = plain_step("color_jitter");
  for (const char* key : {"brightness", "contrast", "saturation"})
    step[key] =
        t.value(key).is_number() ? (t.span(key, {}, Lone::either_sign) + 1).clamped(0, 100) : t.span(key, {{0.8, 1.2}});
  const double usual_hue = t.saved_before({1, 4, 0}) ? 0.2 : 0.5;
  step["hue"] = t.span("hue", {{-usual_hue, usual_hue}}, Lone::either_sign) * 360;
  return step;
}

Json channel_order(Transform& t, Json usual) {
  Json step = plain_step("channel_shuffle");
  if (t.has("channel_order")) usual = t.value("channel_order");
  if (!usual.is_null()) step["order"] = std::move(usual);
  return step;
}

// Each adjustment has its own chance, and contrast comes before saturation and hue as often as after.
Json photometric_distort(Transform& t) {
  const double p = t.number("distort_p", 0.5);
  const auto adjust = [&](const std::string& key, Span usual, double unit = 1) {
    return with_chance({{"op", "color_jitter"}, {key, t.span(key + "_range", usual) * unit}, {"random_order", false}},
                       p);
  };
  const Json contrast = adjust("contrast", {0.5, 1.5}), saturation = adjust("saturation", {0.5, 1.5});
  const Json hue = adjust("hue", {-0.05, 0.05}, 360);
  const Json orders = Json::array(
      {sequence(Json::array({contrast, saturation, hue})), sequence(Json::array({saturation, hue, contrast}))});
  return sequence(Json::array(
      {adjust("brightness", {0.875, 1.125}), one_of(orders), with_chance(plain_step("channel_shuffle"), p)}));
}

Json random_tone_curve(Transform& t) {
  return {{"op", "tone_curve"}, {"sigma", tidy(t.number("scale", 0.1))}, {"per_channel", t.flag("per_channel", false)}};
}

// There each axis is scaled by one channel's distance from its mean. In a photograph that is about 1 / sqrt(3) of the
// distance along the first axis, which outweighs the others.
Json fancy_pca(Transform& t) {
  t.notice(
      "approximated by a stretch along the principal axes, which is about as strong on photographs as in "
      "Albumentations 2.x");
  return {{"op", "pca_color"}, {"sigma", tidy(t.number("alpha", 0.1) * std::numbers::inv_sqrt3)}};
}

Json random_gamma(Transform& t) {
  t.ignore({"eps"});
  return {{"op", "gamma"}, {"gamma", t.span("gamma_limit", {{80, 120}}, Lone::from_one) * 0.01}};
}

// Since RGBShift became a kind of AdditiveNoise, a limit of at most 1 is a fraction of 255.
Json rgb_shift(Transform& t) {
  const bool takes_shares = t.has("noise_type") || !t.saved_before({2, 0, 0});
  t.ignore({"noise_params", "spatial_mode", "approximation"});
  Json step = plain_step("rgb_shift");
  for (const std::string channel : {"red", "green", "blue"}) {
    const Span limit = t.span(channel.substr(0, 1) + "_shift_limit", {{-20, 20}}, Lone::either_sign);
    step[channel] = takes_shares && std::max(-limit.low, limit.high) <= 1 ? limit * 255 : limit.clamped(-255, 255);
  }
  return step;
}

Json channel_mix(const std::vector<double>& matrix) {
  Json step = plain_step("channel_mix");
  for (const double weight : matrix) step["matrix"].push_back(Span{weight, weight});
  return step;
}

Json to_gray(Transform& t) {
  const std::string method = t.text("method", "weighted_average");
  const int channels = t.whole("num_output_channels", 3);
  Json gray{{"op", "grayscale"}, {"channels", channels}};
  if (method == "average") {
    Json mean = channel_mix(std::vector(9, 1.0 / 3));
    return channels == 3 ? mean : sequence(Json::array({mean, gray}));
  }
  if (method == "max") return sequence(Json::array({Json{{"op", "hsv"}, {"saturation", 0}}, gray}));
  if (method != "weighted_average")
    t.notice(fmt::format("the method {} is approximated by the weighted average", in_quotes(method)));
  return gray;
}

Json to_rgb(Transform& t) {
  t.ignore({"num_output_channels"});
  t.context().settings["input"]["mode"] = "rgb";
  t.notice("dropped: images are read as RGB instead");
  return sequence({});
}

Json to_sepia(Transform& /*t*/) { return channel_mix({0.393, 0.769, 0.189, 0.349, 0.686, 0.168, 0.272, 0.534, 0.131}); }

// There are as many ways to drop one channel as to drop two, so all are equally likely.
Json channel_dropout(Transform& t) {
  const Span count = t.span("channel_drop_range", {{1, 1}});
  const double fill = t.number(t.whichever({"fill", "fill_value"}), 0);
  Json steps;
  for (unsigned dropped = 1; dropped < 7; ++dropped) {
    if (std::popcount(dropped) < count.low || std::popcount(dropped) > count.high) continue;
    std::vector<double> kept(9);
    Json refill = plain_step("rgb_shift");
    for (std::size_t channel = 0; const char* name : {"red", "green", "blue"}) {
      const bool is_dropped = (dropped >> channel & 1U) != 0;
      kept[4 * channel++] = is_dropped ? 0 : 1;
      refill[name] = json_number(is_dropped ? fill : 0);
    }
    steps.push_back(fill == 0 ? channel_mix(kept) : sequence(Json::array({channel_mix(kept), refill})));
  }
  return one_of(steps);
}

Json posterize(Transform& t) {
  const Json& given = t.value("num_bits");
  if (!given.is_array() || given.empty() || (given.size() == 2 && given[0].is_number()))
    return {{"op", "posterize"}, {"bits", t.span("num_bits", {{4, 4}})}};
  Span bits = t.as_span(given[0], "num_bits");
  for (const Json& channel : given) {
    const Span own = t.as_span(channel, "num_bits");
    bits = {std::min(bits.low, own.low), std::max(bits.high, own.high)};
  }
  t.omit("a separate number of bits for each channel has no equivalent in augmill");
  return {{"op", "posterize"}, {"bits", bits}};
}

Json solarize(Transform& t) {
  const bool in_levels = t.whichever({"threshold_range", "threshold"}) == "threshold";
  return {{"op", "solarize"},
          {"threshold", in_levels ? t.span("threshold") : t.span("threshold_range", {{0.5, 0.5}}) * 255}};
}

Json equalize(Transform& t) {
  if (t.has("mask")) t.refuse("a mask for the histogram has no equivalent in augmill");
  if (t.text("mode", "cv") != "cv") t.notice("Pillow's method is approximated by OpenCV's");
  if (!t.flag("by_channels", true)) t.omit("by_channels=False has no equivalent in augmill");
  return plain_step("equalize");
}

// The default method, "cdf", equalizes.
Json auto_contrast(Transform& t) {
  const Span cutoff = t.span("cutoff", {{0, 0}}) * 0.01;
  if (t.has("ignore")) t.omit("ignore has no equivalent in augmill");
  Json stretch{{"op", "autocontrast"}, {"cutoff", cutoff.clamped(0, 0.5)}};
  if (t.text("method", "cdf") != "cdf") return stretch;
  if (cutoff.is(0)) return plain_step("equalize");
  t.notice("a cutoff is approximated by stretching, and then equalizing");
  return sequence(Json::array({stretch, plain_step("equalize")}));
}

Json clahe(Transform& t) {
  const auto [across, down] = t.pair("tile_grid_size", {{8, 8}});
  return {{"op", "clahe"},
          {"clip_limit", t.span("clip_limit", {{1, 4}}, Lone::from_one)},
          {"tiles_x", json_number(across)},
          {"tiles_y", json_number(down)}};
}

// There the light is warmer than 6000 K with a probability of 0.4, whatever the limits are.
Json planckian_jitter(Transform& t) {
  const std::string mode = t.text("mode", "blackbody"), sampling = t.text("sampling_method", "uniform");
  if (mode != "blackbody" && mode != "cied") t.refuse_value("mode", "blackbody or cied");
  if (sampling != "uniform" && sampling != "gaussian") t.refuse_value("sampling_method", "uniform or gaussian");
  const Span limits = t.span("temperature_limit", Span{mode == "cied" ? 4000.0 : 3000.0, 15000});
  if (limits.low > 6000 || limits.high < 6000) t.refuse_value("temperature_limit", "a range that includes 6000");
  Json steps;
  for (const Span kelvin : {Span{limits.low, 6000}, Span{6000, limits.high}})
    steps.push_back({{"op", "color_temperature"},
                     {"kelvin", kelvin},
                     {"light", mode == "cied" ? "daylight" : "blackbody"},
                     {"distribution", sampling == "uniform" ? "uniform" : "half_normal"}});
  return one_of(steps, {0.4, 0.6});
}

// What the names of Albumentations' presets stand for. The first three are published, by Ruifrok and by Macenko.
struct StainPreset {
  std::string_view name;
  std::array<double, 3> hematoxylin, eosin;
};
constexpr auto stain_presets = std::to_array<StainPreset>({
    {"standard", {0.65, 0.70, 0.29}, {0.07, 0.99, 0.11}},
    {"ruifrok", {0.644211, 0.716556, 0.266844}, {0.092789, 0.954111, 0.283111}},
    {"macenko", {0.5626, 0.7201, 0.4062}, {0.2159, 0.8012, 0.5581}},
    {"high_contrast", {0.55, 0.88, 0.11}, {0.12, 0.86, 0.49}},
    {"h_heavy", {0.75, 0.61, 0.32}, {0.04, 0.93, 0.36}},
    {"e_heavy", {0.60, 0.75, 0.28}, {0.17, 0.95, 0.25}},
    {"dark", {0.78, 0.55, 0.28}, {0.09, 0.97, 0.21}},
    {"light", {0.57, 0.71, 0.38}, {0.15, 0.89, 0.42}},
});

Json he_stain(Transform& t) {
  const std::string method = t.text("method", "random_preset"), name = t.text("preset", "standard");
  if (method != "preset" && method != "random_preset")
    t.refuse(fmt::format(R"(the method "{}" has no equivalent in augmill, which does not estimate the stains of each )"
                         R"(image; use "preset" or "random_preset")",
                         method));
  if (t.text("residual_mode", "project") != "project") t.omit("residual_mode has no equivalent in augmill");
  Json steps;
  for (const StainPreset& preset : stain_presets)
    if (method == "random_preset" || preset.name == name)
      steps.push_back({{"op", "he_stain"},
                       {"scale", t.span("intensity_scale_range", {{0.7, 1.3}})},
                       {"shift", t.span("intensity_shift_range", {{-0.2, 0.2}})},
                       {"hematoxylin", preset.hematoxylin},
                       {"eosin", preset.eosin},
                       {"background", t.flag("augment_background", false)}});
  if (steps.empty()) t.refuse_value("preset", "the name of a preset");
  return one_of(steps);
}

}  // namespace

std::span<const Conversion> color_conversions() {
  static constexpr std::array table{
      Conversion{"HueSaturationValue", hue_saturation_value},
      Conversion{"RandomBrightnessContrast", brightness_contrast},
      Conversion{"RandomBrightness", [](Transform& t) { return scaled_levels(level_limit(t, "limit") * 255, {1, 1}); }},
      Conversion{"RandomContrast", [](Transform& t) { return scaled_levels({}, level_limit(t, "limit") + 1); }},
      Conversion{"MultiplicativeNoise", multiplicative_noise},
      Conversion{"ColorJitter", color_jitter},
      Conversion{"RandomGamma", random_gamma},
      Conversion{"RGBShift", rgb_shift},
      Conversion{"PlanckianJitter", planckian_jitter},
      Conversion{"HEStain", he_stain},
      Conversion{"ToGray", to_gray},
      Conversion{"ToRGB", to_rgb},
      Conversion{"ToSepia", to_sepia},
      Conversion{"ChannelShuffle", [](Transform& t) { return channel_order(t, {}); }},
      Conversion{"ChannelSwap", [](Transform& t) { return channel_order(t, {2, 1, 0}); }},
      Conversion{"PhotoMetricDistort", photometric_distort},
      Conversion{"RandomToneCurve", random_tone_curve},
      Conversion{"FancyPCA", fancy_pca},
      Conversion{"ChannelDropout", channel_dropout},
      Conversion{"Posterize", posterize},
      Conversion{"Solarize", solarize},
      Conversion{"InvertImg", [](Transform&) { return plain_step("invert"); }},
      Conversion{"Equalize", equalize},
      Conversion{"AutoContrast", auto_contrast},
      Conversion{"CLAHE", clahe},
  };
  return table;
}

}  // namespace augmill::albumentations
