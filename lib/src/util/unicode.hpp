#pragma once

#include <string>
#include <string_view>

namespace augmill {

// Text as UTF-8 without a byte order mark, from that or from UTF-16. Half a character at the end becomes U+FFFD.
std::string to_utf8(std::string bytes);

// Changes ASCII letters only, whatever the locale.
std::string lowered(std::string_view text);

}  // namespace augmill
