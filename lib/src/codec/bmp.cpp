#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <opencv2/imgproc.hpp>

#include "augmill/error.hpp"
#include "codec/formats.hpp"

// Uncompressed BMP: a header, perhaps a palette, and rows padded to four bytes. The libraries that read it give a
// mask's colours and not its indexes, or bring dozens of others along.

namespace augmill {
namespace {

constexpr std::size_t bmp_file_header = 14;
constexpr std::uint32_t bmp_plain = 0, bmp_bit_fields = 3;  // Kinds of compression.
constexpr std::size_t bmp_info_header = 40, bmp_v4_header = 108;

std::uint32_t bmp_field(ByteView file, std::size_t offset, std::size_t length = 4) {
  if (offset + length > file.size()) throw InputError{"truncated: the BMP ends inside its header"};
  std::uint32_t value = 0;
  for (std::size_t i = 0; i < length; ++i) value |= std::uint32_t{file[offset + i]} << 8 * i;
  return value;
}

std::size_t bmp_stride(std::size_t width, std::size_t bits) { return (width * bits + 31) / 32 * 4; }

struct BmpHeader {
  explicit BmpHeader(ByteView file) : bits(bmp_field(file, 28, 2)) {
    const std::size_t pixels_at = bmp_field(file, 10), length = bmp_field(file, 14);
    if (length < bmp_info_header) throw InputError{"unsupported: the file is an OS/2 BMP; convert it to PNG"};
    const std::int64_t width = static_cast<std::int32_t>(bmp_field(file, 18));
    const std::int64_t upward = static_cast<std::int32_t>(bmp_field(file, 22)), height = std::abs(upward);
    const std::uint32_t compression = bmp_field(file, 30);
    if (compression != bmp_plain && compression != bmp_bit_fields)
      throw InputError{fmt::format("unsupported: the BMP is compressed (method {}); convert it to PNG", compression)};
    const std::size_t palette_at = bmp_file_header + length;
    if (std::min(width, height) < 1 || std::max(width, height) > 1 << 24 || pixels_at < palette_at || bits > 32 ||
        (bits != 24 && !std::has_single_bit(bits)))
      throw InputError{"corrupt BMP: the header is malformed"};
    if (pixels_at + bmp_stride(width, bits) * (height - 1) + (width * bits + 7) / 8 > file.size())
      throw InputError{"truncated: the BMP's data ends before its last pixel"};

    size = {static_cast<int>(width), static_cast<int>(height)};
    top_down = upward < 0;
    data = file.subspan(pixels_at);
    if (bits <= 8)
      read_palette(file.subspan(palette_at, pixels_at - palette_at));
    else if (compression == bmp_bit_fields)
      read_masks(file, length >= 56);
    else
      masks = bits == 16 ? std::vector{0x7c00U, 0x3e0U, 0x1fU} : std::vector{0xff0000U, 0xff00U, 0xffU};
  }

  void read_palette(ByteView table) {
    for (std::size_t at = 0; at + 4 <= table.size() && palette.size() < 1U << bits; at += 4)
      palette.push_back({table[at + 2], table[at + 1], table[at]});
    if (palette.empty()) throw InputError{"corrupt BMP: it has no palette"};
  }

  void read_masks(ByteView file, bool may_have_alpha) {
    masks = {bmp_field(file, 54), bmp_field(file, 58), bmp_field(file, 62)};
    if (std::ranges::min(masks) == 0) throw InputError{"corrupt BMP: a colour channel has no bits"};
    if (may_have_alpha && bmp_field(file, 66) != 0) masks.push_back(bmp_field(file, 66));
  }

  [[nodiscard]] ByteView row(int y) const {
    return data.subspan(bmp_stride(size.width, bits) * (top_down ? y : size.height - 1 - y));
  }

  std::uint32_t bits;  // In a pixel.
  Size size;
  bool top_down = false;
  std::vector<Color> palette;
  std::vector<std::uint32_t> masks;  // Without a palette: the bits of red, green, blue and any alpha.
  ByteView data;
};

void read_bmp_row(const BmpHeader& header, ByteView row, std::uint8_t* out) {
  const std::size_t width = header.size.width, bits = header.bits;
  if (bits == 8) {
    std::copy_n(row.data(), width, out);
    return;
  }
  if (bits < 8) {
    unpack_bits(row.data(), static_cast<int>(bits), {out, width});
    return;
  }
  for (std::size_t x = 0; x < width; ++x)
    for (const std::uint32_t pixel = bmp_field(row, x * bits / 8, bits / 8); const std::uint32_t mask : header.masks) {
      const int shift = std::countr_zero(mask);
      const std::uint64_t sample = (pixel & mask) >> shift, most = mask >> shift;
      *out++ = static_cast<std::uint8_t>(most == 255 ? sample : (sample * 255 + most / 2) / most);
    }
}

void put_bmp_field(Bytes& file, std::size_t offset, std::size_t value) {
  for (std::size_t i = 0; i < 4; ++i) file[offset + i] = static_cast<std::uint8_t>(value >> 8 * i);
}

}  // namespace

EncodedImage inspect_bmp(ByteView file) {
  const BmpHeader header{file};
  const int channels = !header.palette.empty() && is_gray(header.palette) ? 1 : 3;
  return {.bytes = file,
          .format = Format::bmp,
          .stored = header.size,
          .channels = channels,
          .samples = {.channels = channels, .alpha = header.masks.size() == 4}};
}

std::optional<Pixels> decode_bmp(const EncodedImage& source, Rect region, PixelBuffer& buffer) {
  const BmpHeader header{source.bytes};
  if (header.bits < 24 || header.masks != std::vector{0xff0000U, 0xff00U, 0xffU}) return std::nullopt;
  const int channels = static_cast<int>(header.bits / 8);
  const ByteView first = header.row(header.top_down ? region.y : region.bottom() - 1).subspan(region.x * channels);
  const cv::Mat stored(region.height, region.width, CV_8UC(channels), const_cast<std::uint8_t*>(first.data()),
                       bmp_stride(header.size.width, header.bits));
  const Pixels pixels = buffer.reshape(region.size());
  cv::cvtColor(stored, pixels.mat(), channels == 3 ? cv::COLOR_BGR2RGBA : cv::COLOR_BGRA2RGBA);
  if (!header.top_down) cv::flip(pixels.mat(), pixels.mat(), 0);
  return pixels;
}

Raster read_bmp(const EncodedImage& source) {
  BmpHeader header{source.bytes};
  const int channels = std::max(1, static_cast<int>(header.masks.size()));
  cv::Mat samples(header.size.height, header.size.width, CV_8UC(channels));
  for (int y = 0; y < samples.rows; ++y) read_bmp_row(header, header.row(y), samples.ptr(y));
  return {samples, source.samples.alpha, std::move(header.palette)};
}

void write_bmp(const cv::Mat& samples, bool alpha, Bytes& file) {
  const cv::Mat colors = with_rgb_beside_alpha(samples);
  const std::size_t bits = 8 * colors.elemSize(), stride = bmp_stride(colors.cols, bits);
  const std::size_t length = alpha ? bmp_v4_header : bmp_info_header;

  file.assign(bmp_file_header + length, 0);
  for (int gray = 0; bits == 8 && gray < 256; ++gray) {
    file.resize(file.size() + 4);
    put_bmp_field(file, file.size() - 4, gray * std::size_t{0x10101});
  }
  const std::size_t pixels_at = file.size();
  file.resize(pixels_at + stride * colors.rows);
  file[0] = 'B';
  file[1] = 'M';
  put_bmp_field(file, 2, file.size());
  put_bmp_field(file, 10, pixels_at);
  put_bmp_field(file, 14, length);
  put_bmp_field(file, 18, colors.cols);
  put_bmp_field(file, 22, colors.rows);
  put_bmp_field(file, 26, bits << 16 | 1);  // One plane.
  if (alpha) {
    put_bmp_field(file, 30, bmp_bit_fields);
    // The masks of red, green, blue and alpha; and then "sRGB".
    for (std::size_t at = 50; const std::uint32_t value : {0xff0000U, 0xff00U, 0xffU, 0xff000000U, 0x73524742U})
      put_bmp_field(file, at += 4, value);
  }

  cv::Mat rows(colors.size(), colors.type(), file.data() + pixels_at, stride);
  cv::flip(colors, rows, 0);
  if (bits > 8) cv::cvtColor(rows, rows, alpha ? cv::COLOR_RGBA2BGRA : cv::COLOR_RGB2BGR);
}

}  // namespace augmill
