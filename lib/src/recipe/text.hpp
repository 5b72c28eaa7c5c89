#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace augmill {

inline constexpr std::size_t max_recipe_bytes = std::size_t{1} << 20;

// The bytes of a file or a pipe, up to one more than a recipe may have. Throws UsageError.
std::string read_document(const std::filesystem::path& file);

// The text as UTF-8 without a byte order mark, from that or from UTF-16. Throws UsageError if it is too large.
std::string decode_document(std::string_view bytes, std::string_view origin);

}  // namespace augmill
