#include <algorithm>

#include "augmill/error.hpp"
#include "codec/codec.hpp"
#include "codec/jpeg/markers.hpp"
#include "fuzz.hpp"
#include "plain_libjpeg.hpp"

using namespace augmill;

namespace {

// libjpeg passes over a repeated 0xFF in a scan. Its quick path first stores what it misread there, though, so its
// pixels depend on how much of the file it has in memory.
Bytes without_fill(Bytes file, const JpegHeader& header) {
  const auto scan = file.begin() + static_cast<std::ptrdiff_t>(next_jpeg_segment(file, header.scan_offset)->end);
  file.erase(std::unique(scan, file.end(), [](int a, int b) { return a == 0xFF && b == 0xFF; }), file.end());
  return file;
}

}  // namespace

// Decodes an ordinary JPEG and encodes its pixels again, and compares both with libjpeg. The file's length picks the
// quality and the subsampling.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static Decoder decoder;
  static Encoder encoder;
  const Bytes file(data, data + size);
  PixelBuffer buffer;
  EncodedImage source;
  Pixels pixels;
  try {
    source = read_header(file, {}, 256 * 256);
    if (source.scales != Scales::eighths) return 0;
    pixels = decoder.decode(source, {.region = whole(source.stored)}, buffer);
  } catch (const InputError&) {
    return 0;
  }

  // Left to itself, libjpeg refuses a late height, and takes a misnumbered restart marker for lost data.
  const cv::Mat image = to_mat(pixels, source.channels);
  if (const JpegHeader header = read_jpeg_header(file); !header.height_from_dnl && header.restart_interval == 0)
    require(plain::same(image, plain::decode(without_fill(file, header), source.channels)), "the pixels are libjpeg's");

  constexpr std::array subsamplings{Subsampling::s444, Subsampling::s422, Subsampling::s420};
  const std::size_t which = source.channels == 1 ? 0 : size % 3;
  const int quality = static_cast<int>(1 + size % 100), luma = std::array{0x11, 0x21, 0x22}[which];
  require(std::ranges::equal(
              encoder.encode(ImageView{pixels, source.channels}, {OutputFormat::jpeg, quality, subsamplings[which]}),
              plain::encode(image, {.sampling = {luma, 0x11, 0x11}, .quality = quality})),
          "the bytes are libjpeg's");
  return 0;
}
