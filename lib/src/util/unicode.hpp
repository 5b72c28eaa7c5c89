#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace augmill {

// Returns UTF-8 without a byte order mark. The bytes are UTF-16 if they start with its mark, and otherwise UTF-8.
// Throws InputError, with the cause alone, for invalid UTF-16.
std::string to_utf8(std::string bytes);

// The offset of the first byte that starts no valid character.
std::optional<std::size_t> first_invalid_utf8(std::string_view text);

// Changes ASCII letters only, whatever the locale.
std::string to_lower(std::string_view text);

// In NFC. Text that is not UTF-8 stays as it is.
std::string composed(std::string_view text);

// Case-folded and in NFC, for pairing file names across file systems. Text that is not UTF-8 is only to_lower().
std::string case_fold(std::string_view text);

}  // namespace augmill
