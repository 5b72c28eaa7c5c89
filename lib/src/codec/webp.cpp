#include <fmt/core.h>
#include <webp/decode.h>
#include <webp/demux.h>
#include <webp/encode.h>

#include <memory>
#include <new>

#include "augmill/error.hpp"
#include "codec/fields.hpp"
#include "codec/formats.hpp"

namespace augmill {
namespace {

constexpr const char* webp_cut_short = "truncated: the WebP's data ends early";

// Calls one of libwebp's clean-up functions at the end of a scope.
template <class T>
using Released = std::unique_ptr<T, void (*)(T*)>;

Released<WebPDemuxer> open_webp(ByteView file) {
  const WebPData data{file.data(), file.size()};
  WebPDemuxState state = WEBP_DEMUX_PARSE_ERROR;
  Released<WebPDemuxer> container(WebPDemuxPartial(&data, &state), WebPDemuxDelete);
  if (state == WEBP_DEMUX_PARSING_HEADER || state == WEBP_DEMUX_PARSED_HEADER) throw InputError(webp_cut_short);
  if (!container) throw InputError("corrupt WebP: its chunks are malformed");
  return container;
}

int webp_orientation(const WebPDemuxer* container) {
  WebPChunkIterator exif;
  if (WebPDemuxGetChunk(container, "EXIF", 1, &exif) == 0) return 1;
  const Released<WebPChunkIterator> release(&exif, WebPDemuxReleaseChunkIterator);
  return exif_orientation({exif.chunk.bytes, exif.chunk.size}).value_or(1);
}

void decode_webp_frame(const WebPData& frame, Pixels target) {
  WebPDecoderConfig config;
  if (WebPInitDecoderConfig(&config) == 0)
    throw EnvironmentError("libwebp is not the version that augmill was built for");
  config.output.colorspace = MODE_RGBA;
  config.output.is_external_memory = 1;
  config.output.u.RGBA = {target.data, static_cast<int>(target.stride),
                          static_cast<std::size_t>(target.at(target.size.width, target.size.height - 1) - target.data)};
  switch (WebPDecode(frame.bytes, frame.size, &config)) {
    case VP8_STATUS_OK: return;
    case VP8_STATUS_NOT_ENOUGH_DATA:
    case VP8_STATUS_SUSPENDED: throw InputError(webp_cut_short);
    case VP8_STATUS_OUT_OF_MEMORY: throw InputError("not enough memory to decode the WebP");
    default: throw InputError("corrupt WebP: its pixels cannot be decoded");
  }
}

int append_webp_bytes(const std::uint8_t* bytes, std::size_t count, const WebPPicture* image) {
  Bytes& file = *static_cast<Bytes*>(image->custom_ptr);
  try {
    file.insert(file.end(), bytes, bytes + count);
    return 1;
  } catch (const std::bad_alloc&) {
    return 0;
  }
}

void encode_webp(Pixels pixels, decltype(&WebPPictureImportRGBA) import, const WriteOptions& options, Bytes& memory) {
  WebPConfig config;
  WebPPicture image;
  if (WebPConfigPreset(&config, WEBP_PRESET_DEFAULT, static_cast<float>(options.quality)) == 0 ||
      WebPPictureInit(&image) == 0) {
    throw EnvironmentError("libwebp is not the version that augmill was built for");
  }
  const Released<WebPPicture> release(&image, WebPPictureFree);
  image.width = pixels.size.width;
  image.height = pixels.size.height;
  image.writer = append_webp_bytes;
  image.custom_ptr = &memory;
  memory.clear();
  if (options.lossless && WebPConfigLosslessPreset(&config, 0) != 0) image.use_argb = config.exact = 1;  // The fastest.
  if (import(&image, pixels.data, static_cast<int>(pixels.stride)) == 0 || WebPEncode(&config, &image) == 0) {
    throw InputError(fmt::format("cannot encode the WebP: libwebp error {}", static_cast<int>(image.error_code)));
  }
}

}  // namespace

EncodedImage inspect_webp(ByteView file) {
  const auto container = open_webp(file);
  const Size size{static_cast<int>(WebPDemuxGetI(container.get(), WEBP_FF_CANVAS_WIDTH)),
                  static_cast<int>(WebPDemuxGetI(container.get(), WEBP_FF_CANVAS_HEIGHT))};
  require_sides_within(WEBP_MAX_DIMENSION + 1, size, "WebP");  // Lossless images may have one pixel more.
  EncodedImage source{file, Format::webp, size, 3, webp_orientation(container.get())};
  source.samples.alpha = (WebPDemuxGetI(container.get(), WEBP_FF_FORMAT_FLAGS) & ALPHA_FLAG) != 0;
  if (WebPIterator frame; WebPDemuxGetFrame(container.get(), 1, &frame) != 0) {
    const Released<WebPIterator> release(&frame, WebPDemuxReleaseIterator);
    source.samples.lossless = has_text({frame.fragment.bytes, frame.fragment.size}, "VP8L");
  }
  return source;
}

Pixels decode_webp(const EncodedImage& source, PixelBuffer& buffer) {
  const auto container = open_webp(source.bytes);
  WebPIterator frame;
  if (WebPDemuxGetFrame(container.get(), 1, &frame) == 0) throw InputError("corrupt WebP: it has no image");
  const Released<WebPIterator> release(&frame, WebPDemuxReleaseIterator);

  // An animation's first frame may cover only a part of the canvas; the demuxer has checked that it lies inside.
  const Pixels canvas = buffer.reshape(source.stored);
  const Pixels covered = canvas.crop({frame.x_offset, frame.y_offset, frame.width, frame.height});
  if (covered.size != canvas.size) {
    canvas.mat() = cv::Scalar{255, 255, 255, source.samples.alpha ? 0.0 : 255.0};
  }
  decode_webp_frame(frame.fragment, covered);
  return canvas;
}

Raster read_webp_with_alpha(const EncodedImage& source) {
  PixelBuffer buffer;
  return {decode_webp(source, buffer).mat().clone(), true};
}

void write_webp(const Image& image, const WriteOptions& options, Bytes& file) {
  if (!image.shape().alpha) {
    PixelBuffer buffer;
    encode_webp(image.as_view(buffer).pixels, WebPPictureImportRGBX, options, file);
    return;
  }
  const cv::Mat rgba = with_rgb_beside_alpha(image.to_mat());
  encode_webp({rgba.data, {rgba.cols, rgba.rows}, static_cast<std::ptrdiff_t>(rgba.step[0])}, WebPPictureImportRGBA,
              options, file);
}

}  // namespace augmill
