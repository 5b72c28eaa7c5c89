#pragma once

#include <stdexcept>
#include <string>

namespace augmill {

/// The base of everything that the library throws on purpose. The message says where, what and what to do.
class Error : public std::runtime_error {
 public:
  /// A NUL, which would end `what()`, is spelled out as "\x00".
  explicit Error(const std::string& message);
  explicit Error(const char* message) : std::runtime_error(message) {}
};

/// The call or the recipe is wrong, and nothing was written. The program exits with 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// One image, or its labels, cannot be used; others may be fine. The program goes on, and exits with 1.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The machine stopped the work: a full disk, a missing or lost device. The program exits with 3.
class EnvironmentError : public Error {
 public:
  using Error::Error;
};

}  // namespace augmill
