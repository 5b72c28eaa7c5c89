#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace augmill {

// Text as UTF-8 without a byte order mark, from that or from UTF-16. Half a UTF-16 character becomes U+FFFD.
std::string to_utf8(std::string bytes);

// The offset of the first byte that starts no valid character.
std::optional<std::size_t> first_invalid_utf8(std::string_view text);

// Changes ASCII letters only, whatever the locale.
std::string lowered(std::string_view text);

// Case-folded and in NFC, for pairing file names across file systems. Text that is not UTF-8 is only lowered().
std::string folded(std::string_view text);

}  // namespace augmill
