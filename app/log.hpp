#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "augmill/run.hpp"

// Everything that the program says on stderr. Control characters are escaped here, but for the line break before
// an indented line, which is how a message carries a hint.

namespace augmill::app {

enum class Verbosity : std::uint8_t { quiet, normal, verbose };

void set_verbosity(Verbosity verbosity);

void log_error(std::string_view message);                     // Always shown.
void log_command(std::string_view command, bool loses_data);  // After an error: the command that would be accepted.
void log_warning(std::string_view message);                   // Not when quiet.
void log_info(std::string_view message);                      // Not when quiet.
void log_detail(std::string_view message);                    // Only when verbose.

void log_failure(const Failure& failure);  // As an error.

// "1 input", "2 inputs".
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace augmill::app
