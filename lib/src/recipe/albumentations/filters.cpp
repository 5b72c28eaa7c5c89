// Blur, sharpening, noise and dropout.

#include <algorithm>
#include <cmath>

#include "ops/parameter.hpp"
#include "recipe/albumentations/transform.hpp"

namespace augmill::albumentations {
namespace {

// Even sizes are raised to the next odd one.
Span odd_sizes(Span sizes) {
  const auto odd = [](double size) { return 2 * std::floor(size / 2) + 1; };
  return {odd(sizes.low), odd(sizes.high)};
}

Span blur_sizes(Transform& t) { return odd_sizes(t.span("blur_limit", {{3, 7}}, Lone::from_three).clamped(3, 1e6)); }

// What OpenCV takes for a sigma of 0.
double sigma_for(double size) { return 0.3 * ((size - 1) / 2 - 1) + 0.8; }

// The size is drawn among whole numbers and then made odd, so the least is half as likely as each of the others.
// A size of 0 fits the sigma, and a sigma of 0 fits the size.
Json gaussian_blur(Transform& t) {
  t.ignore({"volume_mode", "sigma_z_range", "blur_z_range"});  // For volumes only.
  const bool old = t.saved_before({2, 0, 0});
  const Span sigma = t.span("sigma_limit", old ? Span{0, 0} : Span{0.5, 3}, Lone::from_zero);
  Span sizes = t.span("blur_limit", old ? Span{3, 7} : Span{0, 0}, old ? Lone::from_three : Lone::from_zero);
  if (sizes.low < 0 || sizes.high > 1001) t.refuse_value("blur_limit", "sizes from 0 to 1001");
  Json steps;
  std::vector<double> weights;
  const auto add = [&](Span size, double weight) {
    const double fitted = sigma_for(size.low);
    Json step{{"op", "gaussian_blur"}, {"sigma", sigma.is(0) ? Span{fitted, fitted} : sigma}};
    if (!size.is(0)) step["kernel_size"] = size;
    if (size.is(0) && t.saved_by_x()) step["fill_mode"] = "nearest";  // It then blurs as Pillow does.
    steps.push_back(step);
    weights.push_back(weight);
  };
  if (sizes.low == 0) add({0, 0}, 1);
  if (sizes.high > 0) {
    sizes = odd_sizes(sizes);
    add({sizes.low, sizes.low}, 1);
    if (sigma.is(0))
      for (int size = static_cast<int>(sizes.low) + 2; size <= sizes.high; size += 2) add({1.0 * size, 1.0 * size}, 2);
    else if (sizes.high > sizes.low)
      add({sizes.low + 2, sizes.high}, sizes.high - sizes.low);
  }
  return one_of(steps, weights);
}

Json motion_blur(Transform& t) {
  // Older releases join two random points of the kernel, which are on average 0.52 of its side apart.
  const bool aimed = t.has("angle_range") || !t.saved_before({2, 0, 0});
  const Span lean = t.span("direction_range", {{-1, 1}});
  const double mean_lean = lean.low * lean.high >= 0
                               ? std::abs(lean.middle())
                               : (lean.low * lean.low + lean.high * lean.high) / 2 / (lean.high - lean.low);
  const bool shifted = t.flag("allow_shifted", true);
  if (shifted || !aimed || mean_lean > 0)
    t.notice("the line has the same mean length, but is centred so that the labels stay in place");
  const double fraction = aimed ? 1 - mean_lean / 2 : 0.52;
  return {{"op", "motion_blur"},
          {"length", (blur_sizes(t) + -1) * fraction + 1},
          {"angle", t.span("angle_range", {{0, 360}}) * -1}};
}

// A disc of radius r has a standard deviation of r / 2 on each axis.
Json defocus(Transform& t) {
  t.ignore({"alias_blur"});
  t.notice("the disc is approximated by a Gaussian of the same width");
  return {{"op", "gaussian_blur"}, {"sigma", t.span("radius", {{3, 10}}, Lone::from_one) * 0.5}};
}

Json advanced_blur(Transform& t) {
  t.ignore({"beta_limit", "noise_limit", "rotate_limit"});
  t.notice("the kernel is approximated by an axis-aligned Gaussian, without beta or noise");
  const auto sigma = [&](std::string_view key) { return t.span(key, {{0.2, 1}}, Lone::from_zero); };
  return {{"op", "gaussian_blur"},
          {"sigma_x", sigma(t.whichever({"sigma_x_limit", "sigmaX_limit"}))},
          {"sigma_y", sigma(t.whichever({"sigma_y_limit", "sigmaY_limit"}))},
          {"kernel_size", blur_sizes(t)}};
}

// The kernel is 1 - alpha times the pixel, plus alpha times: 9 + lightness times the pixel, less the sum of all nine.
Json sharpen(Transform& t) {
  const Span alpha = t.span("alpha", {{0.2, 0.5}}, Lone::from_zero),
             lightness = t.span("lightness", {{0.5, 1}}, Lone::from_zero);
  const Span sigma = t.span("sigma", {{1, 1}}), size = odd_sizes(t.span("kernel_size", {{5, 5}}));
  if (t.text("method", "kernel") == "kernel")
    return {{"op", "sharpen"}, {"amount", alpha * 9}, {"darken", (lightness + -1) * (-1.0 / 9)}};
  if (!t.saved_by_x())
    t.notice("Albumentations 2.0.8 brightens 8-bit images, because its subtraction wraps around; that is not copied");
  return {{"op", "sharpen"}, {"amount", alpha}, {"sigma", sigma}, {"kernel_size", size}};
}

Json unsharp_mask(Transform& t) {
  if (t.number("threshold", 10) > 0) t.notice("faint detail is sharpened too: there is no threshold");
  const Span sizes = blur_sizes(t), given = t.span("sigma_limit", {{0, 0}}, Lone::from_zero);
  const Span sigma = given.is(0) ? Span{sigma_for(sizes.low), sigma_for(sizes.high)} : given;
  return {{"op", "sharpen"},
          {"amount", t.span("alpha", {{0.2, 0.5}}, Lone::from_zero)},
          {"sigma", sigma.clamped(0.1, 10)},
          {"kernel_size", sizes}};
}

Json emboss(Transform& t) {
  return {{"op", "emboss"},
          {"amount", t.span("alpha", {{0.2, 0.5}}, Lone::from_zero)},
          {"spread", t.span("strength", {{0.2, 0.7}}, Lone::from_zero)}};
}

// `std_range` is in fractions of 255, and the older `var_limit` is a variance in levels.
Json gauss_noise(Transform& t) {
  if (t.number("noise_scale_factor", 1) != 1) t.omit("noise_scale_factor has no equivalent in augmill");
  Span sigma = t.span("std_range", {{0.2, 0.44}}) * 255;
  if (t.has("var_limit") || (t.saved_before({2, 0, 0}) && !t.has("std_range"))) {
    const Span variance = t.span("var_limit", {{10, 50}}, Lone::from_zero).clamped(0, 255 * 255);
    sigma = {std::sqrt(variance.low), std::sqrt(variance.high)};
    if (sigma.low != sigma.high) t.notice("the standard deviation is drawn uniformly, not the variance");
  }
  const Span mean = t.span("mean", t.span("mean_range", {{0, 0}}) * 255);
  return {{"op", "gaussian_noise"},
          {"sigma", sigma},
          {"mean", mean},
          {"per_channel", t.flag("per_channel", !t.saved_by_x())}};
}

// Only the kinds that GaussNoise and RGBShift are made of. Their values are fractions of 255.
Json additive_noise(Transform& t) {
  const std::string type = t.text("noise_type", "uniform"), mode = t.text("spatial_mode", "constant");
  const Json& given = t.value("noise_params");
  const auto part = [&](const char* key) { return given.is_object() ? given.value(key, Json()) : Json(); };
  const auto intensities = [&](const Json& fraction) { return t.as_span(fraction, "noise_params") * 255; };
  if (t.number("approximation", 1) != 1) t.omit("approximation has no equivalent in augmill");
  t.ignore({"patch_count_range", "patch_height_range", "patch_width_range", "per_channel"});  // For patches only.
  if (type == "gaussian" && (mode == "per_pixel" || mode == "shared"))
    return {{"op", "gaussian_noise"},
            {"sigma", intensities(part("std_range"))},
            {"mean", intensities(part("mean_range"))},
            {"per_channel", mode == "per_pixel"}};
  const Json ranges = part("ranges");
  if (type != "uniform" || mode != "constant" || !ranges.is_array() || ranges.empty())
    t.refuse("only normal noise for each pixel, and a uniform shift of each channel, have equivalents in augmill");
  Json step = plain_step("rgb_shift");
  for (std::size_t index = 0; const char* channel : {"red", "green", "blue"})
    step[channel] = intensities(ranges[index++ % ranges.size()]);
  return step;
}

Json imgaug_noise(Transform& t) {
  return {{"op", "gaussian_noise"},
          {"sigma", t.span("scale", {{2.55, 12.75}}, Lone::from_zero)},
          {"mean", t.span("loc", {{0, 0}})},
          {"per_channel", t.flag("per_channel", false)}};
}

Json salt_and_pepper(Transform& t) {
  return {{"op", "salt_and_pepper"},
          {"amount", t.span("amount", {{0.01, 0.06}})},
          {"salt", t.span("salt_vs_pepper", {{0.4, 0.6}})}};
}

void notice_labels_stay(Transform& t, std::string_view mask_key) {
  // The stripes have filled masks without being asked to.
  if (t.name().ends_with("Masking") && t.value(mask_key) == 0)
    t.notice("masks are left as they are");
  else if (t.has(mask_key))
    t.omit(std::string{mask_key} + " has no equivalent in augmill, which leaves masks unchanged");
  if (t.context().has_boxes) t.notice("boxes are kept, however much of them is covered");
}

Json pixel_dropout(Transform& t) {
  notice_labels_stay(t, "mask_drop_value");
  if (t.flag("per_channel", false)) t.omit("per_channel has no equivalent in augmill");
  const Json color = t.has("drop_value") ? t.color("drop_value") : Json(127.5);
  double salt = 0;
  for (const Json& intensity : color) salt += intensity.get<double>() / 255 / static_cast<double>(color.size());
  if (salt != 0 && salt != 1) t.notice("dropped pixels turn black or white, with the same mean");
  return {{"op", "salt_and_pepper"}, {"amount", t.span("dropout_prob", {{0.01, 0.01}})}, {"salt", Span{salt, salt}}};
}

Json with_hole_fill(Json step, Transform& t) {
  notice_labels_stay(t, t.whichever({"fill_mask", "mask_fill_value"}));
  const std::string_view key = t.whichever({"fill", "fill_value"});
  if (!t.value(key).is_string()) {
    step["fill_value"] = t.color(key);
    return step;
  }
  if (t.text(key, "").starts_with("inpaint") || t.value(key) == "grayscale")
    t.refuse("only holes of one colour have an equivalent in augmill");
  if (t.value(key) != "random_uniform" && t.value(key) != "random")
    t.refuse_value(key, "a colour, random or random_uniform");
  if (t.value(key) == "random") t.notice("each hole gets one random colour, not one for each pixel");
  step["random_color"] = true;
  return step;
}

// As "hole_height_range", or in older files as "min_height" and "max_height".
Span hole_span(Transform& t, const std::string& key, const std::string& old_key, Span usual) {
  const bool old = t.has("max_" + old_key) || (t.saved_before({1, 4, 0}) && !t.has(key));
  const double most = t.number("max_" + old_key, 8), least = t.number("min_" + old_key, most);
  const Span given = t.span(key, usual);
  return old ? Span{least, most} : given;
}

Json coarse_dropout(Transform& t) {
  const Span height = hole_span(t, "hole_height_range", "height", {0.1, 0.2});
  const Span width = hole_span(t, "hole_width_range", "width", {0.1, 0.2});
  const bool pixels = height.high >= 1;
  const auto size = [&](Span span) { return pixels ? Span{std::floor(span.low), std::floor(span.high)} : span; };
  return with_hole_fill({{"op", "cutout"},
                         {"count", hole_span(t, "num_holes_range", "holes", {1, 2})},
                         {pixels ? "width" : "width_fraction", size(width)},
                         {pixels ? "height" : "height_fraction", size(height)}},
                        t);
}

Json old_cutout(Transform& t) {
  t.notice("holes lie wholly inside the image");
  return with_hole_fill({{"op", "cutout"},
                         {"count", t.whole("num_holes", 8)},
                         {"width", t.whole("max_w_size", 8)},
                         {"height", t.whole("max_h_size", 8)}},
                        t);
}

Json erasing(Transform& t) {
  t.notice("the area is not capped to make every aspect ratio fit; a hole that does not fit is cut to the image");
  return with_hole_fill(
      {{"op", "cutout"}, {"area", t.span("scale", {{0.02, 0.33}})}, {"aspect", t.span("ratio", {{0.3, 3.3}})}}, t);
}

// A hole is cut to the image, so the largest side makes a stripe.
Json xy_masking(Transform& t) {
  Json steps;
  for (const std::string axis : {"x", "y"}) {
    // The special cases have one stripe, and AlbumentationsX saves only its greatest length.
    const bool special = t.name() == (axis == "x" ? "TimeMasking" : "FrequencyMasking");
    const double longest = !special      ? 0
                           : axis == "x" ? t.number("time_mask_param", 40)
                                         : t.number("freq_mask_param", 30);
    const Span count = t.span("num_masks_" + axis, special ? Span{1, 1} : Span{});
    const Span length = t.span("mask_" + axis + "_length", {{0, longest}});
    // In AlbumentationsX, a length with a decimal point is a fraction.
    const Json& given = t.value("mask_" + axis + "_length");
    const bool fraction = t.saved_by_x() && given.is_array() && given[0].is_number_float();
    const Span across = Span{1, 1} * (fraction ? 1 : side_limits.high);
    const Json step = with_hole_fill({{"op", "cutout"},
                                      {"count", count},
                                      {fraction ? "width_fraction" : "width", axis == "x" ? length : across},
                                      {fraction ? "height_fraction" : "height", axis == "x" ? across : length}},
                                     t);
    if (count.high > 0 && length.high > 0) steps.push_back(step);
  }
  return sequence(steps);
}

// Albumentations takes the first of holes_number_xy for the rows.
Json grid_dropout(Transform& t) {
  Json step{{"op", "grid_dropout"},
            {"ratio", tidy(t.number("ratio", 0.5))},
            {"random_offset", t.flag("random_offset", !t.saved_before({1, 4, 9}))}};
  const auto [rows, columns] =
      t.pair("holes_number_xy", {{t.number("holes_number_y", 10), t.number("holes_number_x", 10)}});
  const Span unit = t.span("unit_size_range", Span{t.number("unit_size_min", 0), t.number("unit_size_max", 0)});
  if (unit.low > 0 && !t.has("holes_number_xy"))
    step["cell_size"] = Span{unit.low, std::max(unit.low, unit.high - 1)};
  else
    step.update({{"columns", tidy(columns)}, {"rows", tidy(rows)}});
  const auto shift = t.pair("shift_xy", {{t.number("shift_x", 0), t.number("shift_y", 0)}});
  if (step["random_offset"] == false && shift != std::array{0.0, 0.0})
    t.omit("a shift of the holes has no equivalent in augmill");
  if (t.value(t.whichever({"fill", "fill_value"})).is_string())
    t.refuse("only holes of a given colour have an equivalent in augmill");
  return with_hole_fill(step, t);
}

Json glass_blur(Transform& t) {
  t.ignore({"mode"});
  t.notice("pixels are copied from their neighbours, not swapped with them");
  return {{"op", "glass_blur"},
          {"sigma", tidy(t.number("sigma", 0.7))},
          {"distance", t.whole("max_delta", 4)},
          {"iterations", t.whole("iterations", 2)}};
}

// The hue's deviation is color_shift times intensity, in degrees: a quarter of one moves a channel by one level at
// most.
Json iso_noise(Transform& t) {
  const Span intensity = t.span("intensity", {{0.1, 0.5}});
  if (t.span("color_shift", {{0.01, 0.05}}).high * intensity.high > 0.25)
    t.notice("the noise of the hue, of about a degree at most, is not copied");
  if (t.saved_before({1, 4, 19}))
    t.notice("the noise is as in Albumentations 2.0.8, where it is sparser than in earlier releases");
  return {{"op", "iso_noise"}, {"intensity", intensity}};
}

Json downscale(Transform& t) {
  const Span usual = t.span("scale_range", {{0.25, 0.25}});
  Json step{{"op", "downscale"}, {"scale", Span{t.number("scale_min", usual.low), t.number("scale_max", usual.high)}}};
  const std::string_view key = t.whichever({"interpolation_pair", "interpolation"});
  const bool both = !t.value(key).is_object();
  Transform kernels = both ? t : t.section(key);
  const Kernel down = read_kernel(kernels, both ? key : "downscale", 0),
               up = read_kernel(kernels, both ? key : "upscale", 0);
  if (!both) kernels.report_unread_keys();
  step.update({{"down", down.name}, {"up", up.name}, {"antialias", down.averages}});
  return step;
}

Json image_compression(Transform& t) {
  if (const Json& type = t.value("compression_type"); type == 1 || type == "webp")
    t.notice("WebP is approximated by JPEG of the same quality");
  const Span usual = t.span("quality_range", {{99, 100}});
  const Span quality{t.number("quality_lower", usual.low), t.number("quality_upper", usual.high)};
  return {{"op", "jpeg_compression"}, {"quality", quality.clamped(1, 100)}};
}

}  // namespace

std::span<const Conversion> filter_conversions() {
  static constexpr std::array table{
      Conversion{"Blur", [](Transform& t) { return Json{{"op", "box_blur"}, {"kernel_size", blur_sizes(t)}}; }},
      Conversion{"MedianBlur",
                 [](Transform& t) { return Json{{"op", "median_blur"}, {"kernel_size", blur_sizes(t)}}; }},
      Conversion{"GaussianBlur", gaussian_blur},
      Conversion{"MotionBlur", motion_blur},
      Conversion{"AdvancedBlur", advanced_blur},
      Conversion{"Defocus", defocus},
      Conversion{"Sharpen", sharpen},
      Conversion{"IAASharpen", sharpen},
      Conversion{"UnsharpMask", unsharp_mask},
      Conversion{"Emboss", emboss},
      Conversion{"IAAEmboss", emboss},
      Conversion{"GaussNoise", gauss_noise},
      Conversion{"IAAAdditiveGaussianNoise", imgaug_noise},
      Conversion{"AdditiveNoise", additive_noise},
      Conversion{"SaltAndPepper", salt_and_pepper},
      Conversion{"PixelDropout", pixel_dropout},
      Conversion{"CoarseDropout", coarse_dropout},
      Conversion{"Cutout", old_cutout},
      Conversion{"Erasing", erasing},
      Conversion{"XYMasking", xy_masking},
      Conversion{"TimeMasking", xy_masking},
      Conversion{"FrequencyMasking", xy_masking},
      Conversion{"GridDropout", grid_dropout},
      Conversion{"GlassBlur", glass_blur},
      Conversion{"ISONoise", iso_noise},
      Conversion{"Downscale", downscale},
      Conversion{"ImageCompression", image_compression},
      Conversion{"JpegCompression", image_compression},
  };
  return table;
}

}  // namespace augmill::albumentations
