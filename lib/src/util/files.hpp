#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "util/bytes.hpp"

namespace augmill {

inline constexpr std::int64_t max_file_bytes = std::int64_t{2} << 30;

// Reads a regular file into `bytes`, reusing its memory. Never blocks on a FIFO or a device.
// Throws InputError with the cause alone: the caller knows what to call the file.
void read_file(const std::filesystem::path& file, Bytes& bytes, std::int64_t max_bytes = max_file_bytes);

// The same for at most `count` bytes from `offset`.
std::string read_file_part(const std::filesystem::path& file, std::int64_t offset, std::size_t count);

// Reads a pipe or a file to its end, or until it has given more than `max_bytes`. Throws as read_file does.
std::string read_stream(int descriptor, std::size_t max_bytes);

// The same from a path. It does not wait for a FIFO's writer, but reads from one that is there, as in `<(command)`.
std::string read_stream(const std::filesystem::path& file, std::size_t max_bytes);

}  // namespace augmill
