#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include <optional>
#include "util/bytes.hpp"

// Reading the fields of binary headers.

namespace augmill {

inline constexpr std::string_view png_signature = "\x89PNG\r\n\x1A\n";

// Whether `text` stands at `offset`, which may be past the end.
inline bool has_text(ByteView bytes, std::string_view text, std::size_t offset = 0) {
  return offset <= bytes.size() && text.size() <= bytes.size() - offset &&
         std::equal(text.begin(), text.end(), bytes.data() + offset,
                    [](char letter, std::uint8_t byte) { return static_cast<std::uint8_t>(letter) == byte; });
}

// The caller has checked that the bytes are there.
inline std::uint16_t big_endian16(ByteView bytes, std::size_t offset) {
  return static_cast<std::uint16_t>(bytes[offset] << 8 | bytes[offset + 1]);
}
inline std::uint32_t big_endian32(ByteView bytes, std::size_t offset) {
  return std::uint32_t{big_endian16(bytes, offset)} << 16 | big_endian16(bytes, offset + 2);
}

// The main image's orientation, 1 to 8, from an EXIF block with or without its "Exif" prefix. Returns nothing if
// the tag is missing or invalid: damaged metadata never fails an image.
std::optional<int> exif_orientation(ByteView exif);

}  // namespace augmill
