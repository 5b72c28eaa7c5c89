#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "util/bytes.hpp"

namespace augmill {

// XXH3, 64 bits. To hash several parts, give each the hash of the one before as its seed.
std::uint64_t hash_of(ByteView bytes, std::uint64_t seed = 0);
std::uint64_t hash_of(std::string_view text, std::uint64_t seed = 0);

// The same, of the rest of an open file, in little memory. Nothing if it cannot be read.
std::optional<std::uint64_t> hash_of_file(int descriptor);

}  // namespace augmill
