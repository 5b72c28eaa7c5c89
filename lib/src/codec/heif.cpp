#include <dlfcn.h>
#include <fmt/core.h>
#include <libheif/heif.h>

#include <memory>
#include <new>

#include "augmill/error.hpp"
#include "codec/formats.hpp"
#include "util/string_escape.hpp"

// Reads the primary image of a HEIC or AVIF file. libheif is loaded for the first such file, and is not linked: its
// encoders would add 5 ms to every start, and one of them, x265, is under the GPL and so cannot ship in the wheel.

namespace augmill {
namespace {

constexpr const char* heif_advice = "Install libheif 1.13 or later. On Debian, run `apt-get install libheif1`.";

void* open_libheif() {
  void* const library = dlopen("libheif.so.1", RTLD_LAZY | RTLD_LOCAL);
  void* const init = library != nullptr ? dlsym(library, "heif_init") : nullptr;
  if (init == nullptr) return nullptr;
  reinterpret_cast<decltype(&heif_init)>(init)(nullptr);
  return library;
}

void* heif_symbol(const char* name) {
  static void* const library = open_libheif();
  void* const symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol == nullptr)
    throw InputError{Diagnostic{.message = "unsupported: HEIC and AVIF need libheif", .hint = heif_advice}};
  return symbol;
}

// NOLINTNEXTLINE(*-macro-usage): it needs the function's name both as a type and as text.
#define LIBHEIF(function) reinterpret_cast<decltype(&heif_##function)>(heif_symbol("heif_" #function))

void require_heif(const heif_error& error) {
  if (error.code == heif_error_Ok) return;
  const bool unsupported =
      error.code == heif_error_Unsupported_feature || error.code == heif_error_Unsupported_filetype;
  throw InputError{fmt::format("{} HEIC or AVIF: {}", unsupported ? "unsupported" : "corrupt or truncated",
                               printable(error.message))};
}

class HeifReader {
 public:
  explicit HeifReader(ByteView file) {
    if (!context_) throw std::bad_alloc{};
    LIBHEIF(context_set_max_decoding_threads)(context_.get(), 0);  // Each worker has an image of its own.
    require_heif(LIBHEIF(context_read_from_memory_without_copy)(context_.get(), file.data(), file.size(), nullptr));
    heif_image_handle* handle = nullptr;
    require_heif(LIBHEIF(context_get_primary_image_handle)(context_.get(), &handle));
    handle_.reset(handle);
  }

  // After the file's own crop, rotation and mirror. Those replace the EXIF orientation, which must then be ignored.
  [[nodiscard]] Size size() const {
    return {LIBHEIF(image_handle_get_width)(handle_.get()), LIBHEIF(image_handle_get_height)(handle_.get())};
  }

  [[nodiscard]] StoredSamples samples() const {
    return {LIBHEIF(image_handle_get_luma_bits_per_pixel)(handle_.get()) > 8 ? SampleType::u16 : SampleType::u8, 3,
            LIBHEIF(image_handle_has_alpha_channel)(handle_.get()) != 0};
  }

  [[nodiscard]] cv::Mat decode() const {
    const StoredSamples stored = samples();
    const bool is_wide = stored.type == SampleType::u16;
    const heif_chroma narrow = stored.alpha ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB;
    const heif_chroma wide = stored.alpha ? heif_chroma_interleaved_RRGGBBAA_LE : heif_chroma_interleaved_RRGGBB_LE;
    heif_image* image = nullptr;
    require_heif(LIBHEIF(decode_image)(handle_.get(), &image, heif_colorspace_RGB, is_wide ? wide : narrow, nullptr));
    const std::unique_ptr<heif_image, decltype(&heif_image_release)> owner{image, LIBHEIF(image_release)};

    constexpr heif_channel all = heif_channel_interleaved;
    const Size decoded{LIBHEIF(image_get_width)(image, all), LIBHEIF(image_get_height)(image, all)};
    const int bits = LIBHEIF(image_get_bits_per_pixel_range)(image, all);
    int stride = 0;
    std::uint8_t* const rows = LIBHEIF(image_get_plane)(image, all, &stride);
    if (rows == nullptr || decoded != size() || (is_wide && (bits <= 8 || bits > 16)))
      throw InputError{"corrupt HEIC or AVIF: its pixels do not match its header"};
    cv::Mat result;
    // 10 and 12 bits are scaled to the whole range of 16.
    cv::Mat(decoded.height, decoded.width, CV_MAKETYPE(depth_of(stored.type), stored.alpha ? 4 : 3), rows, stride)
        .convertTo(result, -1, is_wide ? 65535.0 / ((1 << bits) - 1) : 1);
    const bool is_premultiplied = stored.alpha && LIBHEIF(image_handle_is_premultiplied_alpha)(handle_.get()) != 0;
    return is_premultiplied ? with_straight_alpha(result) : result;
  }

 private:
  std::unique_ptr<heif_context, decltype(&heif_context_free)> context_{LIBHEIF(context_alloc)(), LIBHEIF(context_free)};
  std::unique_ptr<heif_image_handle, decltype(&heif_image_handle_release)> handle_{nullptr,
                                                                                   LIBHEIF(image_handle_release)};
};

#undef LIBHEIF

}  // namespace

EncodedImage inspect_heif(ByteView file) {
  const HeifReader reader{file};
  const Size size = reader.size();
  if (size.width < 1 || size.height < 1) throw InputError{"corrupt HEIC or AVIF: it has no size"};
  return {.bytes = file, .format = Format::heif, .stored = size, .samples = reader.samples()};
}

Raster read_heif(const EncodedImage& source) { return {HeifReader{source.bytes}.decode(), source.samples.alpha}; }

}  // namespace augmill
