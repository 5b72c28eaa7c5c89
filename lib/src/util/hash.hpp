#pragma once

#include <cstdint>
#include <string_view>

#include "util/bytes.hpp"

namespace augmill {

// XXH3, 64 bits. To hash several parts, give each the hash of the one before as its seed.
std::uint64_t hash_of(ByteView bytes, std::uint64_t seed = 0);
std::uint64_t hash_of(std::string_view text, std::uint64_t seed = 0);

}  // namespace augmill
