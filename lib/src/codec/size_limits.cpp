#include <fmt/core.h>
#include <webp/encode.h>

#include <algorithm>
#include <array>

#include "augmill/error.hpp"
#include "codec/formats.hpp"
#include "codec/jpeg/libjpeg.hpp"
#include "plan/samples.hpp"

namespace augmill {
namespace {

void require_samples_fit(Shape shape, OutputFormat format) {
  if (format == OutputFormat::tiff || format == OutputFormat::npy) return;
  const char* remedy = nullptr;
  if (format == OutputFormat::jpeg && shape.alpha) remedy = ", or set input.alpha to \"white\"";
  if (shape.type != SampleType::u8 && (format != OutputFormat::png || shape.type != SampleType::u16))
    remedy = ", or stretch it to 8 bits with input.window";
  if (shape.channels != 1 && shape.channels != 3) remedy = " (input.window changes the depth, but not the channels)";
  if (remedy == nullptr) return;
  constexpr std::array names{"", "JPEG", "PNG", "WebP", "", "", "BMP"};
  throw InputError(fmt::format(R"(unsupported: a {} cannot hold {}; set output.format to "auto", "tiff" or "npy"{})",
                               names.at(static_cast<std::size_t>(format)), describe_samples(shape), remedy));
}

}  // namespace

void require_sides_within(int limit, Size size, const char* format) {
  if (std::max(size.width, size.height) <= limit) return;
  throw InputError(fmt::format("unsupported: {}x{} is too large for {}, whose sides may be at most {} pixels",
                               size.width, size.height, format, limit));
}

void require_writable(Shape shape, OutputFormat format) {
  if (shape.is_deep()) require_samples_fit(shape, format);
  const Size size = shape.size;
  if (format == OutputFormat::bmp && (size.width + std::int64_t{1}) * size.height >= std::int64_t{1} << 30)
    throw InputError(fmt::format("unsupported: {}x{} is too large for BMP", size.width, size.height));
  if (format == OutputFormat::jpeg) require_sides_within(JPEG_MAX_DIMENSION, size, "JPEG");
  if (format == OutputFormat::png) require_sides_within(max_png_side, size, "PNG");
  if (format == OutputFormat::webp) require_sides_within(WEBP_MAX_DIMENSION, size, "WebP");
}

OutputFormat first_format_holding(const EncodedImage& source) {
  const Shape shape = source.oriented();
  const bool is_gray_or_rgb = shape.channels == 1 || shape.channels == 3;
  if (!is_gray_or_rgb || shape.nodata || (shape.type != SampleType::u8 && shape.type != SampleType::u16))
    return OutputFormat::tiff;
  return shape.is_deep() || source.may_keep_alpha() ? OutputFormat::png : OutputFormat::jpeg;
}

}  // namespace augmill
