#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "util/bytes.hpp"

namespace augmill {

// Appends a file to the bytes of a tar. Its time, owner and mode are fixed, so equal files give equal bytes anywhere.
void append_tar_member(Bytes& tar, std::string_view name, ByteView content);

// What follows the last member.
inline constexpr std::array<std::uint8_t, 1024> tar_end{};

// Some whole members in a file of OUTPUT, with their headers.
struct TarRange {
  std::string path;
  std::int64_t offset = 0, size = 0;
  std::uint64_t hash = 0;
};

}  // namespace augmill
