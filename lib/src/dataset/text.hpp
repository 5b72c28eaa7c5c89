#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace augmill {

inline constexpr std::int64_t max_config_bytes = 4 << 20;       // A data.yaml, an obj.data or a list of classes.
inline constexpr std::int64_t max_label_file_bytes = 32 << 20;  // The labels of one image.
inline constexpr std::int64_t max_labelme_bytes = 256 << 20;    // These may hold the image too.

// Split at LF, CRLF or CR, and trimmed. Blank lines stay, so that lines can be counted.
std::vector<std::string_view> split_lines(std::string_view text);

std::vector<std::string_view> split_words(std::string_view line);
std::string_view trimmed(std::string_view text);

// A line for each name. One that holds a line break gets a space for it, or it would shift those after it.
std::string name_lines(std::span<const std::string> names);

// No label can mean a larger value.
inline constexpr double largest_number = 0x1p32;

// A decimal number in any locale. Nothing for other text, NaN, and values past `largest_number`.
std::optional<double> parse_number(std::string_view text);

// With at most two decimals, and no zeros after the last that counts.
void append_hundredths(std::string& text, double value);

}  // namespace augmill
