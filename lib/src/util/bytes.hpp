#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace augmill {

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

// Copying through these is a memcpy. Between the iterators of a string and of Bytes, it is a loop over single bytes.
inline ByteView as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}
inline std::string_view as_text(ByteView bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

}  // namespace augmill
