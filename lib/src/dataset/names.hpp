#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/paths.hpp"

// Paths as datasets write them. A name is relative, with "/".

namespace augmill {

// Even if it is a link that leads nowhere, which then fails by name when it is read.
bool is_there(const std::filesystem::path& path);
bool is_folder(const std::filesystem::path& path);

bool is_yaml(const std::filesystem::path& path);

// The files with one of `extensions` that lie directly in a folder, sorted.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder,
                                            std::initializer_list<std::string_view> extensions);

// Absolute, without "." or "..", and with its links left as they are.
std::filesystem::path spelled_out(const std::filesystem::path& path);

std::string with_slashes(std::string_view path);
bool has_extension(std::string_view name, std::string_view lower_case);
std::string_view without_extension(std::string_view name);
std::string_view last_part(std::string_view name);

// "a/b/" of "a/b/c"; empty for "c".
std::string folder_prefix(std::string_view name);

// Replaces the last folder called `from`, in any case, or removes it if `to` is empty. Nothing if there is none.
std::optional<std::string> with_folder(std::string_view name, std::string_view from, std::string_view to);

// For a path from another machine: its longest end, of `least_parts` or more, that names something in `root`.
// The end has no "..", so it cannot lead out.
std::optional<std::string> find_by_end(const std::filesystem::path& root, std::string_view path, int least_parts = 1);

}  // namespace augmill
