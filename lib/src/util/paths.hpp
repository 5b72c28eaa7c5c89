#pragma once

#include <filesystem>
#include <string_view>

namespace augmill {

// Absolute, and with the links followed as far as the path exists.
std::filesystem::path resolved(const std::filesystem::path& path);

// Whether `path` is `folder` or lies in it. Both are resolved.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

// Whether a relative path names something below the folder that it starts from, with no "", "." or ".." in it.
bool stays_inside(std::string_view path);

// "a/b" of "a/b/c"; empty for "c".
std::string_view folder_of(std::string_view path);

}  // namespace augmill
