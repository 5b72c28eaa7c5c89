#include "codec/fields.hpp"

namespace augmill {
namespace {

// A TIFF structure, in either byte order.
struct Tiff {
  ByteView bytes;
  bool big_endian = false;

  // 0 if the number is not all there.
  [[nodiscard]] std::uint32_t number(std::uint64_t offset, unsigned width) const {
    if (offset + width > bytes.size()) return 0;
    std::uint32_t value = 0;
    for (unsigned i = 0; i < width; ++i) value = value << 8 | bytes[offset + (big_endian ? i : width - 1 - i)];
    return value;
  }
};

// The standard asks for SHORT, but some cameras write BYTE or LONG, signed or not.
unsigned integer_width(std::uint32_t tiff_type) {
  switch (tiff_type) {
    case 1:
    case 6: return 1;
    case 3:
    case 8: return 2;
    case 4:
    case 9: return 4;
    default: return 0;
  }
}

}  // namespace

std::optional<int> exif_orientation(ByteView exif) {
  constexpr std::size_t prefix_size = 6;
  constexpr std::uint64_t entry_size = 12;  // Tag, type, count and value.
  constexpr std::uint32_t orientation_tag = 0x0112;

  while (exif.size() >= prefix_size && has_text(exif, "Exif")) exif = exif.subspan(prefix_size);  // Some write two.
  if (!has_text(exif, "MM") && !has_text(exif, "II")) return {};
  const Tiff tiff{exif, has_text(exif, "MM")};

  // Only the first directory: the next one describes the thumbnail.
  const std::uint64_t directory = tiff.number(4, 4);
  if (directory < 8) return {};
  for (std::uint32_t i = 0, entries = tiff.number(directory, 2); i < entries; ++i) {
    const std::uint64_t entry = directory + 2 + i * entry_size;
    if (entry >= exif.size()) break;
    if (tiff.number(entry, 2) != orientation_tag) continue;
    const std::uint32_t value = tiff.number(entry + 8, integer_width(tiff.number(entry + 2, 2)));
    if (value >= 1 && value <= 8) return static_cast<int>(value);
  }
  return {};
}

}  // namespace augmill
