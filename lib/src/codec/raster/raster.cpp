#include "codec/raster/raster.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "augmill/error.hpp"
#include "codec/raster/formats.hpp"
#include "codec/size_limits.hpp"
#include "image/window.hpp"
#include "plan/samples.hpp"

namespace augmill {
namespace {

Raster read_as_rgbx(const EncodedImage& source) {
  EncodedImage plain = source;
  plain.channels = source.samples.channels;
  plain.via_raster = false;
  PixelBuffer buffer;
  return {to_mat(Decoder{}.decode(plain, {.region = whole(source.stored)}, buffer), plain.channels)};
}

// Indexes become colours, and all samples intensities over the whole range of their type.
cv::Mat intensities_of(Raster raster, int channels) {
  cv::Mat& samples = raster.samples;
  if (!raster.palette.empty()) {
    raster.palette.resize(256);
    cv::Mat table(1, 256, CV_8UC3, raster.palette.data());
    if (channels == 1) cv::extractChannel(table.clone(), table, 0);
    if (channels == 3) cv::cvtColor(samples, samples, cv::COLOR_GRAY2RGB);
    cv::LUT(samples, table, samples);
    return samples;
  }
  if (raster.packed_bits > 0) samples *= 255.0 / ((1 << raster.packed_bits) - 1);
  if (raster.white_is_zero) cv::bitwise_not(samples, samples);
  return samples;
}

bool has_opaque_alpha(const Planes& image) {
  const auto white = static_cast<float>(range_of(image.type));
  // NOLINTNEXTLINE(modernize-use-ranges): a cv::Mat is no std::ranges::range.
  return std::all_of(image.alpha.begin(), image.alpha.end(), [&](float alpha) { return alpha >= white; });
}

// With JPEG's weights, as the 8-bit decoders do it.
Plane luma_of(const std::vector<Plane>& rgb) {
  return map_samples([](double r, double g, double b) { return 0.299 * r + 0.587 * g + 0.114 * b; }, rgb[0], rgb[1],
                     rgb[2]);
}

}  // namespace

void unpack_bits(const std::uint8_t* packed, int bits, std::span<std::uint8_t> samples) {
  for (std::size_t i = 0; i < samples.size(); ++i)
    samples[i] = packed[i * bits / 8] >> (8 - bits - i * bits % 8) & ((1 << bits) - 1);
}

cv::Mat with_rgb_beside_alpha(const cv::Mat& samples) {
  if (samples.channels() != 2) return samples;
  cv::Mat rgba(samples.size(), CV_8UC4);
  constexpr std::array from_to{0, 0, 0, 1, 0, 2, 1, 3};
  cv::mixChannels(&samples, 1, &rgba, 1, from_to.data(), 4);
  return rgba;
}

bool is_gray(const std::vector<Color>& palette) {
  return std::ranges::all_of(palette, [](Color color) { return color[0] == color[1] && color[0] == color[2]; });
}

void settle_samples(EncodedImage& source, const ReadOptions& options) {
  const StoredSamples& stored = source.samples;
  const Shape as_stored{source.stored, stored.channels, stored.type};
  if (stored.type == SampleType::i32)
    throw InputError{"unsupported: 32-bit integer samples, which only a mask may have; convert them to float32"};
  const bool is_gray_or_rgb = stored.channels == 1 || stored.channels == 3;
  if (options.mode != ReadMode::unchanged && !is_gray_or_rgb)
    throw InputError{fmt::format("has {}, which input.mode cannot make gray or RGB", describe_samples(as_stored))};

  const bool is_png = source.format == Format::png, has_window = options.window != IntensityWindow{};
  const bool keeps_depth =
      !has_window && (options.depth == BitDepth::by_format ? !is_png : options.depth == BitDepth::keep);
  source.options = options;
  source.type = keeps_depth ? stored.type : SampleType::u8;
  source.alpha = stored.alpha && options.alpha == Alpha::keep;
  if (options.mode != ReadMode::unchanged) source.channels = options.mode == ReadMode::gray ? 1 : 3;
  const bool has_rgbx_decoder = is_png || source.format == Format::jpeg || source.format == Format::webp;
  source.via_raster = !has_rgbx_decoder || has_window || source.oriented().is_deep();
  if (source.via_raster) source.scales = Scales::full;
}

Raster decode_raster(const EncodedImage& source) {
  switch (source.format) {
    case Format::jpeg: break;
    case Format::png: return read_deep_png(source);
    case Format::webp: return source.samples.alpha ? read_webp_with_alpha(source) : read_as_rgbx(source);
    case Format::tiff: return read_tiff(source);
    case Format::bmp: return read_bmp(source);
    case Format::npy: return read_npy(source);
    case Format::gif: return read_gif(source);
  }
  return read_as_rgbx(source);
}

DecodedPlanes decode_planes(const EncodedImage& source) {
  Planes image = to_planes(intensities_of(decode_raster(source), source.samples.channels), source.samples.alpha);
  const bool lost_transparency = source.samples.alpha && !source.alpha && !has_opaque_alpha(image);
  return {read_as(std::move(image), source), lost_transparency};
}

Planes read_as(Planes image, const EncodedImage& header) {
  if (header.channels == 1 && image.channels.size() == 3) image.channels = {luma_of(image.channels)};
  if (header.type != image.type || header.options.window != IntensityWindow{})
    image = to_eight_bits(image, range_shown(header.options.window, image));
  if (!header.alpha) image = laid_on_white(std::move(image));
  image.channels.resize(header.channels, Plane{image.channels.front()});
  return image;
}

Pixels decode_via_raster(const EncodedImage& source, PixelBuffer& buffer, bool& lost_transparency) {
  require_eight_bits(source.oriented());
  const StoredSamples& stored = source.samples;
  if (stored.type == SampleType::u8 && !stored.alpha && stored.channels <= source.channels &&
      source.options.window == IntensityWindow{})
    return to_pixels(intensities_of(decode_raster(source), stored.channels), buffer);
  const DecodedPlanes decoded = decode_planes(source);
  lost_transparency = decoded.lost_transparency;
  return to_pixels(to_mat(decoded.image), buffer);
}

ByteView encode_raster(const cv::Mat& samples, bool alpha, const WriteOptions& options, Bytes& memory) {
  switch (options.format) {
    case OutputFormat::png: write_deep_png(samples, memory); return memory;
    case OutputFormat::webp: write_webp_with_alpha(samples, options.quality, memory); return memory;
    case OutputFormat::npy: write_deep_npy(samples, options, memory); return memory;
    case OutputFormat::tiff: write_tiff(samples, alpha, memory); return memory;
    case OutputFormat::bmp: write_bmp(samples, alpha, memory); return memory;
    case OutputFormat::jpeg:
    case OutputFormat::same: break;
  }
  throw std::logic_error("this format has no encoder of rasters");
}

ByteView encode_planes(const Planes& image, const WriteOptions& options, Bytes& memory) {
  require_writable(image.shape(), options.format);
  return encode_raster(to_mat(image), !image.alpha.empty(), options, memory);
}

}  // namespace augmill
