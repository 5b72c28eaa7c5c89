#pragma once

#include <filesystem>
#include <string>

#include "util/bytes.hpp"

namespace augmill::app {

// A recipe or a pipeline, from stdin. Throws UsageError.
std::string read_stdin();

// Writes one file, whole or not at all; "-" is stdout. Throws EnvironmentError.
void write_whole(const std::filesystem::path& file, ByteView bytes);

}  // namespace augmill::app
