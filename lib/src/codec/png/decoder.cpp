#include "codec/png/png.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <memory>

#include "codec/fields.hpp"
#include "codec/png/kernels/png_filter.hpp"

namespace augmill {
namespace {

bool is_intact(ByteView file, const PngChunk& chunk) {
  return libdeflate_crc32(0, chunk.name.data(), chunk.name.size() + chunk.data.size()) ==
         big_endian32(file, chunk.end - 4);
}

// Whether a chunk can change no pixel. A small first letter says that it is not critical.
bool is_ignorable(std::string_view name) {
  const auto small = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  const auto is_letter = [&](char letter) { return small(static_cast<char>(letter | 0x20)); };
  return small(name[0]) && std::ranges::all_of(name, is_letter) && name != "tRNS";
}

// 0 unless the header is that of a plain PNG.
int plain_channels(ByteView header) {
  constexpr std::array by_color_type{1, 0, 3, 0, 2, 0, 4};
  const bool plain = header.size() == 13 && header[8] == 8 && header[9] < by_color_type.size() &&
                     (header[10] | header[11] | header[12]) == 0;
  return plain ? by_color_type[header[9]] : 0;
}

// Empty if a chunk is flawed or matters.
Bytes joined_image_data(ByteView file, std::size_t at) {
  auto chunk = png_chunk_at(file, at);
  while (chunk && is_ignorable(chunk->name)) chunk = png_chunk_at(file, chunk->end);
  Bytes joined;
  joined.reserve(file.size());
  for (; chunk && chunk->name == "IDAT"; chunk = png_chunk_at(file, chunk->end)) {
    if (!is_intact(file, *chunk)) return {};
    joined.insert(joined.end(), chunk->data.begin(), chunk->data.end());
  }
  return joined;
}

bool inflate_exactly(ByteView compressed, std::uint8_t* out, std::size_t size) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  return inflater && !compressed.empty() &&
         libdeflate_zlib_decompress(inflater.get(), compressed.data(), compressed.size(), out, size, nullptr) ==
             LIBDEFLATE_SUCCESS;
}

}  // namespace

// A chunk is its length, its name, its data and a CRC.
std::optional<PngChunk> png_chunk_at(ByteView file, std::size_t at) {
  constexpr std::size_t framing = 12;
  if (at + framing > file.size() || big_endian32(file, at) > file.size() - at - framing) return {};
  const std::size_t length = big_endian32(file, at);
  return PngChunk{
      {reinterpret_cast<const char*>(&file[at + 4]), 4}, file.subspan(at + 8, length), at + framing + length};
}

bool decode_plain_png(ByteView file, Pixels out) {
  const auto header = png_chunk_at(file, png_signature.size());
  const int channels = header && is_intact(file, *header) ? plain_channels(header->data) : 0;
  const auto [width, height] = out.size;
  const std::size_t row_bytes = 1 + static_cast<std::size_t>(width) * channels, size = row_bytes * height;
  // libdeflate needs all the rows in memory at once, where libpng streams them.
  constexpr std::size_t most_bytes = std::size_t{64} << 20;
  if (channels == 0 || size > most_bytes) return false;

  // NOLINTNEXTLINE(*-avoid-c-arrays): a vector would zero it.
  const auto filtered = std::make_unique_for_overwrite<std::uint8_t[]>(size + kernels::png_row_slack);
  if (!inflate_exactly(joined_image_data(file, header->end), filtered.get(), size)) return false;
  const Bytes zeros(std::size_t{4} * width);
  for (int y = 0; y < height; ++y) {
    const std::uint8_t* const row = filtered.get() + y * row_bytes;
    if (row[0] > static_cast<int>(kernels::PngFilter::paeth)) return false;
    kernels::unfilter_png_row(kernels::PngFilter{row[0]}, row + 1, channels, y > 0 ? out.row(y - 1) : zeros.data(),
                              width, out.row(y));
  }
  return true;
}

}  // namespace augmill
