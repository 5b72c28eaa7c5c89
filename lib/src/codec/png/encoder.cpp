#include "codec/png/png.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <memory>

#include "codec/fields.hpp"
#include "codec/formats.hpp"
#include "codec/png/deflate.hpp"

namespace augmill {
namespace {

void append_big_endian32(Bytes& file, std::uint32_t value) {
  for (const int shift : {24, 16, 8, 0}) file.push_back(static_cast<std::uint8_t>(value >> shift));
}

void append_chunk(Bytes& file, std::string_view name, ByteView data) {
  append_big_endian32(file, data.size());
  const std::size_t start = file.size();
  file.insert(file.end(), name.begin(), name.end());
  file.insert(file.end(), data.begin(), data.end());
  append_big_endian32(file, libdeflate_crc32(0, &file[start], file.size() - start));
}

Bytes image_header(const PngLayout& layout) {
  constexpr std::array<std::uint8_t, 4> color_types{0, 4, 2, 6};
  const std::uint8_t color_type = layout.palette.empty() ? color_types.at(layout.channels - 1) : 3;
  Bytes header;
  append_big_endian32(header, layout.size.width);
  append_big_endian32(header, layout.size.height);
  header.insert(header.end(), {static_cast<std::uint8_t>(layout.depth), color_type, 0, 0, 0});
  return header;
}

}  // namespace

void encode_png(const PngLayout& layout, const PngRowSource& rows, Bytes& file) {
  file.assign(png_signature.begin(), png_signature.end());
  append_chunk(file, "IHDR", image_header(layout));
  if (!layout.palette.empty()) append_chunk(file, "PLTE", layout.palette);
  if (!layout.transparency.empty()) append_chunk(file, "tRNS", layout.transparency);

  using kernels::png_row_slack;
  const int pixel_bits = layout.channels * layout.depth, height = layout.size.height;
  const std::size_t row_bytes = (static_cast<std::size_t>(layout.size.width) * pixel_bits + 7) / 8;
  Bytes row(row_bytes + 2 * png_row_slack), above(row.size());

  // A band of rows stays in the cache, and gets a code of its own.
  constexpr std::size_t band_bytes = std::size_t{256} << 10;
  const int band_rows = static_cast<int>(std::clamp<std::size_t>(band_bytes / row_bytes, 1, height));
  // NOLINTNEXTLINE(*-avoid-c-arrays): a vector would zero it.
  const auto band = std::make_unique_for_overwrite<std::uint8_t[]>(band_rows * (row_bytes + 1) +
                                                                   std::max(png_row_slack, kernels::run_search_slack));
  Deflater deflater;
  for (int y = 0; y < height;) {
    std::uint8_t* next = band.get();
    for (const int end = std::min(y + band_rows, height); y < end; ++y, next += row_bytes) {
      rows(y, &row[png_row_slack]);
      *next++ = static_cast<std::uint8_t>(layout.filter);
      kernels::filter_png_row(layout.filter, &row[png_row_slack], &above[png_row_slack], row_bytes,
                              (pixel_bits + 7) / 8, next);
      std::swap(row, above);
    }
    append_chunk(file, "IDAT", deflater.add_block({band.get(), next}, y == height));
  }
  append_chunk(file, "IEND", {});
}

void write_png(const Image& image, Bytes& file) {
  const Shape shape = image.shape();
  if (image.is_view()) {
    const auto pack = [&](int y, std::uint8_t* row) {
      kernels::pack_pixels(image.view().pixels.row(y), shape.size.width, shape.channels, row);
    };
    encode_png({shape.size, shape.channels}, pack, file);
    return;
  }
  const cv::Mat samples = image.to_mat();
  const std::size_t length = samples.cols * samples.elemSize(), swap = samples.elemSize1() - 1;
  const auto high_byte_first = [&](int y, std::uint8_t* row) {
    const std::uint8_t* const from = samples.ptr(y);
    for (std::size_t at = 0; at < length; ++at) row[at] = from[at ^ swap];
  };
  encode_png({shape.size, shape.planes(), shape.type == SampleType::u8 ? 8 : 16}, high_byte_first, file);
}

}  // namespace augmill
