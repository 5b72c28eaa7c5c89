#include "codec/raster.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <opencv2/imgproc.hpp>

#include <bit>
#include "augmill/error.hpp"
#include "codec/codec.hpp"
#include "codec/formats.hpp"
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
    const cv::Mat alpha = raster.transparent_index < 0 ? cv::Mat{} : cv::Mat{samples != raster.transparent_index};
    raster.palette.resize(256);
    cv::Mat table(1, 256, CV_8UC3, raster.palette.data());
    if (channels == 1) cv::extractChannel(table.clone(), table, 0);
    if (channels == 3) cv::cvtColor(samples, samples, cv::COLOR_GRAY2RGB);
    cv::LUT(samples, table, samples);
    if (!alpha.empty()) cv::merge(std::vector{samples, alpha}, samples);
    return samples;
  }
  if (raster.packed_bits > 0) samples *= 255.0 / ((1 << raster.packed_bits) - 1);
  if (raster.white_is_zero) cv::bitwise_not(samples, samples);
  return samples;
}

// A mask of 64 bits is as narrow as its values allow.
Raster narrow_labels(Raster raster) {
  if (raster.samples.depth() != CV_64F) return raster;
  cv::Mat bytes, again;
  raster.samples.convertTo(bytes, CV_8U);
  bytes.convertTo(again, CV_64F);
  if (cv::countNonZero(again.reshape(1) == raster.samples.reshape(1)) == again.rows * again.cols * again.channels())
    raster.samples = bytes;
  return raster;
}

// Writers of TIFF tag a fourth band as alpha unless they are told not to. Real alpha is mostly clear or opaque.
bool looks_like_data(const Planes& image) {
  const cv::Mat partial = (image.alpha > 0) & (image.alpha < range_of(image.type));
  return cv::countNonZero(partial) > image.size().area() / 2;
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

cv::Mat with_straight_alpha(const cv::Mat& premultiplied) {
  Planes image = to_planes(premultiplied, true);
  const double white = range_of(image.type);
  const auto divided = [=](double sample, double alpha) { return alpha > 0 ? sample * white / alpha : 0; };
  for (Plane& channel : image.channels) channel = map_samples(divided, channel, image.alpha);
  return to_mat(image);
}

void convert_int64_samples(cv::Mat& samples) {
  for (double& sample : std::span{samples.ptr<double>(), samples.total() * samples.channels()})
    sample = static_cast<double>(std::bit_cast<std::int64_t>(sample));
}

void apply_read_options(EncodedImage& source, const ReadOptions& options) {
  const StoredSamples& stored = source.samples;
  const Shape as_stored{source.stored, stored.channels, stored.type};
  if (stored.type == SampleType::i32)
    throw InputError{"unsupported: only a mask may have 32-bit integer or 64-bit samples; convert them to float32"};
  const bool is_gray_or_rgb = stored.channels == 1 || stored.channels == 3;
  if (options.mode != ReadMode::unchanged && !is_gray_or_rgb)
    throw InputError{
        fmt::format("the image has {}, which input.mode cannot convert to gray or RGB", describe_samples(as_stored))};

  const bool is_png = source.format == Format::png, has_window = options.window != IntensityWindow{};
  const bool keeps_depth = !has_window && options.depth == BitDepth::keep;
  source.options = options;
  source.type = keeps_depth ? stored.type : SampleType::u8;
  source.alpha = stored.alpha && (options.alpha == Alpha::keep || options.alpha == Alpha::data);
  if (options.mode != ReadMode::unchanged) source.channels = options.mode == ReadMode::gray ? 1 : 3;
  // No-data takes the slower path of deep images, so an 8-bit image keeps it only where the output can.
  source.nodata = stored.nodata && !has_window && source.type == stored.type &&
                  (source.oriented().is_deep() || options.output_holds_transparency);
  const bool has_rgbx_decoder = is_png || source.format == Format::jpeg || source.format == Format::webp;
  source.via_raster = !has_rgbx_decoder || has_window || source.oriented().is_deep();
  if (source.via_raster) source.scales = Scales::full;
}

Raster decode_raster(const EncodedImage& source, const std::optional<Rect>& region) {
  switch (source.format) {
    case Format::jpeg: break;
    case Format::png: return read_png(source);
    case Format::webp: return source.samples.alpha ? read_webp_with_alpha(source) : read_as_rgbx(source);
    case Format::tiff: return narrow_labels(read_tiff(source, region.value_or(whole(source.stored))));
    case Format::bmp: return read_bmp(source);
    case Format::npy: return narrow_labels(read_npy(source));
    case Format::gif: return read_gif(source);
    case Format::heif: return read_heif(source);
  }
  return read_as_rgbx(source);
}

DecodedPlanes decode_planes(const EncodedImage& source, const std::optional<Rect>& region) {
  const StoredSamples& stored = source.samples;
  return read_as(to_planes(intensities_of(decode_raster(source, region), stored.channels), stored.alpha), source);
}

DecodedPlanes read_as(Planes image, const EncodedImage& header) {
  const ReadOptions& options = header.options;
  const bool uses_alpha = !image.alpha.empty() && cv::countNonZero(image.alpha < range_of(image.type)) > 0;
  const bool keeps_alpha = header.alpha || (uses_alpha && header.may_keep_alpha());
  image.meaning.alpha_is_data =
      options.alpha == Alpha::data ||
      (uses_alpha && options.alpha == Alpha::automatic && header.format == Format::tiff && looks_like_data(image));
  if (uses_alpha && image.meaning.alpha_is_data && !keeps_alpha && options.mode == ReadMode::unchanged)
    throw InputError{
        Diagnostic{.message = "the image's last band is tagged as alpha, but looks like data, such as infrared",
                   .hint = R"(Set input.alpha to "data" to keep that band, or set input.mode to "rgb" to drop it.)"}};

  const bool narrows = header.type != image.type || options.window != IntensityWindow{};
  if (header.samples.nodata && (header.nodata || narrows))
    image = with_nodata_as_nan(std::move(image), *header.samples.nodata);
  if (header.channels == 1 && image.channels.size() == 3) image.channels = {luma_of(image.channels)};
  if (narrows) image = to_eight_bits(image, range_shown(options.window, image));
  if (!keeps_alpha) image = flattened(std::move(image), uses_alpha ? options.alpha : Alpha::white);
  if (options.intensities == IntensityRange::image && image.type != SampleType::u8)
    image.meaning.range = range_used(image);
  image.channels.resize(header.channels, Plane{image.channels.front()});
  return {std::move(image), uses_alpha && !keeps_alpha};
}

Pixels decode_via_raster(const EncodedImage& source, Rect region, PixelBuffer& buffer, bool& lost_transparency) {
  require_eight_bits(source.oriented());
  const StoredSamples& stored = source.samples;
  if (stored.type != SampleType::u8 || stored.alpha || stored.channels > source.channels ||
      source.options.window != IntensityWindow{}) {
    // Percentiles, and the background of a transparent image, depend on all of its pixels.
    const bool in_part = stored.block.area() > 0 && !stored.alpha && source.options.window.percentile.empty();
    const DecodedPlanes decoded = decode_planes(source, in_part ? std::optional{region} : std::nullopt);
    lost_transparency = decoded.lost_transparency;
    const Pixels pixels = to_pixels(to_mat(decoded.image), buffer);
    return in_part ? pixels : pixels.crop(region);
  }
  if (const auto pixels = source.format == Format::bmp   ? decode_bmp(source, region, buffer)
                          : source.format == Format::npy ? decode_npy(source, region, buffer)
                                                         : std::nullopt)
    return *pixels;
  if (stored.block.area() == 0) {
    Raster raster = decode_raster(source);
    raster.samples = raster.samples(cv::Rect{region.x, region.y, region.width, region.height});
    return to_pixels(intensities_of(std::move(raster), stored.channels), buffer);
  }

  // A band of whole blocks at a time, so that a large image is never held twice.
  constexpr int band_pixels = 1 << 22;
  const int rows = (band_pixels / region.width / stored.block.height + 1) * stored.block.height;
  const Pixels pixels = buffer.reshape(region.size());
  for (int y = region.y / rows * rows; y < region.bottom(); y += rows) {
    const Rect band = intersection(region, {region.x, y, region.width, rows});
    copy_to_pixels(intensities_of(decode_raster(source, band), stored.channels),
                   pixels.crop({0, band.y - region.y, band.width, band.height}));
  }
  return pixels;
}

}  // namespace augmill
