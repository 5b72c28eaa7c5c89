#include "codec/raster.hpp"

#include <cstring>

#include "augmill/error.hpp"
#include "dataset/masks/mask_raster.hpp"
#include "fuzz.hpp"

using namespace augmill;

namespace {

constexpr std::int64_t most_pixels = 128 * 128;

// The file's length picks the options.
ReadOptions options_for(std::size_t size) {
  ReadOptions options{.depth = BitDepth::keep,
                      .alpha = size % 2 == 0 ? Alpha::keep : Alpha::white,
                      .pages = Pages::channels,
                      .layout = size % 3 == 0 ? ArrayLayout::channels_first : ArrayLayout::channels_last};
  if (size % 7 == 0) options.window.percentile = {1, 99};
  return options;
}

void read_as_mask(ByteView file) try {
  const EncodedImage header = read_mask_header(file);
  if (header.stored.area() > most_pixels) return;
  const Mask mask = mask_of(decode_raster(header));
  require(mask.size == header.stored && std::ssize(mask.samples) == mask.size.area() * mask.pixel_bytes(),
          "a mask has the size that its header gave");
} catch (const InputError&) {  // NOLINT(*-empty-catch): a refusal is a right answer.
}

}  // namespace

// Reads a file as a mask and as a deep image, and that again from a TIFF.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  read_as_mask({data, size});
  EncodedImage header;
  Planes image;
  try {
    header = read_header({data, size}, options_for(size), most_pixels);
    image = decode_planes(header).image;
  } catch (const InputError&) {
    return 0;
  }
  header.orientation = 1;
  require(image.shape() == header.oriented(), "an image has the shape that its header gave");

  Encoder encoder;
  const ByteView file = encoder.encode(image, {.format = OutputFormat::tiff});
  const cv::Mat before = to_mat(image), after = decode_raster(read_header(file, {})).samples;
  require(after.type() == before.type() && after.size() == before.size() &&
              std::memcmp(after.data, before.data, before.total() * before.elemSize()) == 0,
          "a TIFF keeps every sample");
  return 0;
}
