#include "codec/size_limits.hpp"

#include <fmt/core.h>
#include <webp/encode.h>

#include <algorithm>

#include "augmill/error.hpp"
#include "codec/libjpeg.hpp"

namespace augmill {

void require_sides_within(int limit, Size size, const char* format) {
  if (std::max(size.width, size.height) <= limit) return;
  throw InputError(fmt::format("unsupported: {}x{} is too large for {}, where a side is at most {}", size.width,
                               size.height, format, limit));
}

void require_writable(Size size, OutputFormat format) {
  if (format == OutputFormat::jpeg) require_sides_within(JPEG_MAX_DIMENSION, size, "JPEG");
  if (format == OutputFormat::png) require_sides_within(max_png_side, size, "PNG");
  if (format == OutputFormat::webp) require_sides_within(WEBP_MAX_DIMENSION, size, "WebP");
}

}  // namespace augmill
