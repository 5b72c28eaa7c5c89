#pragma once

#include <string>
#include <string_view>

// File names are any bytes at all. These make them safe to show and to store.

namespace augmill {

bool is_utf8(std::string_view text);

// For a terminal: control characters and invalid UTF-8 become "\n" or "\x1b". Applying it again changes nothing.
std::string printable(std::string_view text);

// Applies `printable` to a message, but keeps the line break before each indented line, such as a hint. Those lines
// are indented further by `indent`.
std::string printable_message(std::string_view message, std::string_view indent = {});

// A JSON string, with its quotes. A byte that is not UTF-8 becomes "\udcXX", which Python's os.fsencode undoes.
std::string json_string(std::string_view text);

// As one word of a shell command, for a hint that can be typed as it is.
std::string shell_word(std::string_view text);

}  // namespace augmill
