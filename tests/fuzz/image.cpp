#include <cstring>

#include "augmill/error.hpp"
#include "codec/codec.hpp"
#include "fuzz.hpp"

using namespace augmill;

// Decodes a whole image, then a window of it. The file's length picks the scale, the mode and the window.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static Decoder decoder;
  PixelBuffer whole_buffer, part_buffer;
  EncodedImage source;
  DecodeRegion window;
  Pixels all;
  try {
    source = read_header({data, size}, {.mode = size % 5 == 0 ? ReadMode::gray : ReadMode::rgb}, 256 * 256);
    const int scale_num = source.format == Format::jpeg ? static_cast<int>(1 + size % 8) : 8;
    window = {scale_num, whole({(source.stored.width * scale_num + 7) / 8, (source.stored.height * scale_num + 7) / 8}),
              size % 3 == 0 ? Reduction::as_libjpeg : Reduction::lowest_frequencies};
    all = decoder.decode(source, window, whole_buffer);
  } catch (const InputError&) {
    return 0;
  }

  const int x = static_cast<int>(size % all.size.width), y = static_cast<int>(size / 3 % all.size.height);
  window.region = {x, y, (all.size.width - x + 1) / 2, (all.size.height - y + 1) / 2};
  const Pixels part = decoder.decode(source, window, part_buffer);
  require(part.size == window.region.size(), "a window has the size that was asked for");
  for (int row = 0; row < part.size.height; ++row) {
    for (int column = 0; column < part.size.width; ++column) {
      require(std::memcmp(part.at(column, row), all.at(x + column, y + row), 3) == 0, "no pixel depends on the region");
    }
  }
  return 0;
}
