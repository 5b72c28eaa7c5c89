#pragma once

#include <cstdint>
#include <filesystem>

#include "util/bytes.hpp"

namespace augmill {

inline constexpr std::int64_t max_file_bytes = std::int64_t{2} << 30;

// Reads a regular file into `bytes`, reusing its memory. Never blocks on a FIFO or a device.
// Throws InputError with the cause alone: the caller knows what to call the file.
void read_file(const std::filesystem::path& file, Bytes& bytes, std::int64_t max_bytes = max_file_bytes);

}  // namespace augmill
