#pragma once

#include <string>

namespace augmill {

// Text as UTF-8 without a byte order mark, from that or from UTF-16. Half a character at the end becomes U+FFFD.
std::string to_utf8(std::string bytes);

}  // namespace augmill
