#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include "ops/operator.hpp"

// Every operator, in the order of the reference page. To add one, write its file and list it here.

namespace augmill::ops {

std::unique_ptr<Operator> make_resize();
std::unique_ptr<Operator> make_crop();
std::unique_ptr<Operator> make_pad();
std::unique_ptr<Operator> make_crop_and_pad();
std::unique_ptr<Operator> make_random_resized_crop();
std::unique_ptr<Operator> make_zoom_out();
std::unique_ptr<Operator> make_flip();
std::unique_ptr<Operator> make_rotate90();
std::unique_ptr<Operator> make_transpose();
std::unique_ptr<Operator> make_affine();
std::unique_ptr<Operator> make_perspective();
std::unique_ptr<Operator> make_elastic();
std::unique_ptr<Operator> make_grid_distortion();
std::unique_ptr<Operator> make_lens_distortion();
std::unique_ptr<Operator> make_spline_warp();
std::unique_ptr<Operator> make_thin_plate_spline();
std::unique_ptr<Operator> make_hsv();
std::unique_ptr<Operator> make_brightness_contrast();
std::unique_ptr<Operator> make_color_jitter();
std::unique_ptr<Operator> make_gamma();
std::unique_ptr<Operator> make_tone_curve();
std::unique_ptr<Operator> make_rgb_shift();
std::unique_ptr<Operator> make_color_temperature();
std::unique_ptr<Operator> make_pca_color();
std::unique_ptr<Operator> make_he_stain();
std::unique_ptr<Operator> make_grayscale();
std::unique_ptr<Operator> make_channel_shuffle();
std::unique_ptr<Operator> make_channel_mix();
std::unique_ptr<Operator> make_posterize();
std::unique_ptr<Operator> make_solarize();
std::unique_ptr<Operator> make_invert();
std::unique_ptr<Operator> make_equalize();
std::unique_ptr<Operator> make_autocontrast();
std::unique_ptr<Operator> make_clahe();
std::unique_ptr<Operator> make_gaussian_blur();
std::unique_ptr<Operator> make_box_blur();
std::unique_ptr<Operator> make_motion_blur();
std::unique_ptr<Operator> make_median_blur();
std::unique_ptr<Operator> make_glass_blur();
std::unique_ptr<Operator> make_sharpen();
std::unique_ptr<Operator> make_emboss();
std::unique_ptr<Operator> make_gaussian_noise();
std::unique_ptr<Operator> make_salt_and_pepper();
std::unique_ptr<Operator> make_iso_noise();
std::unique_ptr<Operator> make_cutout();
std::unique_ptr<Operator> make_grid_dropout();
std::unique_ptr<Operator> make_downscale();
std::unique_ptr<Operator> make_jpeg_compression();
std::unique_ptr<Operator> make_illumination();
std::unique_ptr<Operator> make_shadow();
std::unique_ptr<Operator> make_fog();
std::unique_ptr<Operator> make_rain();
std::unique_ptr<Operator> make_snow();
std::unique_ptr<Operator> make_sun_flare();
std::unique_ptr<Operator> make_mosaic();
std::unique_ptr<Operator> make_mixup();
std::unique_ptr<Operator> make_cutmix();
std::unique_ptr<Operator> make_copy_paste();
std::unique_ptr<Operator> make_one_of();
std::unique_ptr<Operator> make_some_of();
std::unique_ptr<Operator> make_sequence();
std::unique_ptr<Operator> make_rand_augment();
std::unique_ptr<Operator> make_trivial_augment();

enum class Family : std::uint8_t { geometry, color, blur, noise, weather, mixing, combinator };

struct Entry {
  std::string_view name;
  Family family;
  std::unique_ptr<Operator> (*make)();
};

inline constexpr std::array registry{
    Entry{"resize", Family::geometry, make_resize},
    Entry{"crop", Family::geometry, make_crop},
    Entry{"pad", Family::geometry, make_pad},
    Entry{"crop_and_pad", Family::geometry, make_crop_and_pad},
    Entry{"random_resized_crop", Family::geometry, make_random_resized_crop},
    Entry{"zoom_out", Family::geometry, make_zoom_out},
    Entry{"flip", Family::geometry, make_flip},
    Entry{"rotate90", Family::geometry, make_rotate90},
    Entry{"transpose", Family::geometry, make_transpose},
    Entry{"affine", Family::geometry, make_affine},
    Entry{"perspective", Family::geometry, make_perspective},
    Entry{"elastic", Family::geometry, make_elastic},
    Entry{"grid_distortion", Family::geometry, make_grid_distortion},
    Entry{"lens_distortion", Family::geometry, make_lens_distortion},
    Entry{"spline_warp", Family::geometry, make_spline_warp},
    Entry{"thin_plate_spline", Family::geometry, make_thin_plate_spline},
    Entry{"hsv", Family::color, make_hsv},
    Entry{"brightness_contrast", Family::color, make_brightness_contrast},
    Entry{"color_jitter", Family::color, make_color_jitter},
    Entry{"gamma", Family::color, make_gamma},
    Entry{"tone_curve", Family::color, make_tone_curve},
    Entry{"rgb_shift", Family::color, make_rgb_shift},
    Entry{"color_temperature", Family::color, make_color_temperature},
    Entry{"pca_color", Family::color, make_pca_color},
    Entry{"he_stain", Family::color, make_he_stain},
    Entry{"grayscale", Family::color, make_grayscale},
    Entry{"channel_shuffle", Family::color, make_channel_shuffle},
    Entry{"channel_mix", Family::color, make_channel_mix},
    Entry{"posterize", Family::color, make_posterize},
    Entry{"solarize", Family::color, make_solarize},
    Entry{"invert", Family::color, make_invert},
    Entry{"equalize", Family::color, make_equalize},
    Entry{"autocontrast", Family::color, make_autocontrast},
    Entry{"clahe", Family::color, make_clahe},
    Entry{"gaussian_blur", Family::blur, make_gaussian_blur},
    Entry{"box_blur", Family::blur, make_box_blur},
    Entry{"motion_blur", Family::blur, make_motion_blur},
    Entry{"median_blur", Family::blur, make_median_blur},
    Entry{"glass_blur", Family::blur, make_glass_blur},
    Entry{"sharpen", Family::blur, make_sharpen},
    Entry{"emboss", Family::blur, make_emboss},
    Entry{"gaussian_noise", Family::noise, make_gaussian_noise},
    Entry{"salt_and_pepper", Family::noise, make_salt_and_pepper},
    Entry{"iso_noise", Family::noise, make_iso_noise},
    Entry{"cutout", Family::noise, make_cutout},
    Entry{"grid_dropout", Family::noise, make_grid_dropout},
    Entry{"downscale", Family::noise, make_downscale},
    Entry{"jpeg_compression", Family::noise, make_jpeg_compression},
    Entry{"illumination", Family::weather, make_illumination},
    Entry{"shadow", Family::weather, make_shadow},
    Entry{"fog", Family::weather, make_fog},
    Entry{"rain", Family::weather, make_rain},
    Entry{"snow", Family::weather, make_snow},
    Entry{"sun_flare", Family::weather, make_sun_flare},
    Entry{"mosaic", Family::mixing, make_mosaic},
    Entry{"mixup", Family::mixing, make_mixup},
    Entry{"cutmix", Family::mixing, make_cutmix},
    Entry{"copy_paste", Family::mixing, make_copy_paste},
    Entry{"one_of", Family::combinator, make_one_of},
    Entry{"some_of", Family::combinator, make_some_of},
    Entry{"sequence", Family::combinator, make_sequence},
    Entry{"rand_augment", Family::combinator, make_rand_augment},
    Entry{"trivial_augment", Family::combinator, make_trivial_augment},
};

}  // namespace augmill::ops
