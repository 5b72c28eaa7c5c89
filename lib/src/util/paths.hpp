#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "augmill/options.hpp"

namespace augmill {

// Absolute, and with the links followed as far as the path exists.
std::filesystem::path resolved(const std::filesystem::path& path);

// Whether `path` is `folder` or lies in it. Both are resolved.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

// Whether a relative path names something below the folder that it starts from, with no "", "." or ".." in it.
bool stays_inside(std::string_view path);

// Returns "a/b" for "a/b/c", and "" for "c".
std::string_view folder_of(std::string_view path);

// Returns "a/b/" for "a/b/c", and "" for "c".
std::string folder_prefix(std::string_view name);

// Returns "c" for "a/b/c".
std::string_view base_name(std::string_view name);

// The last extension of a name, with its dot. Empty if it has none.
std::string_view extension_of(std::string_view name);

// The format in which an image of this name is written, by its extension in any case. Returns nothing if augmill reads
// no image of that name.
std::optional<OutputFormat> format_by_name(std::string_view name);

// Whether the name is that of a GIF, HEIC or AVIF file, which is written under another extension.
bool is_read_only_format(std::string_view name);

// Whether the name is that of a JPEG, PNG or WebP file.
bool has_web_format(std::string_view name);

}  // namespace augmill
