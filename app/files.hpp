#pragma once

#include <filesystem>
#include <string>

#include "util/bytes.hpp"

namespace augmill::app {

// All of stdin. Throws UsageError if there is far more than any recipe has.
std::string read_stdin();

// Writes one file, whole or not at all; "-" is stdout. Throws EnvironmentError.
void write_whole(const std::filesystem::path& file, ByteView bytes);

}  // namespace augmill::app
