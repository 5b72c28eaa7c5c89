#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "augmill/diagnostic.hpp"

namespace augmill {

/// The base of everything that the library throws on purpose. The message says where, what and what to do.
class Error : public std::runtime_error {
 public:
  /// `what()` is the diagnostic as text. A NUL, which would end that text, is spelled out as "\x00".
  explicit Error(Diagnostic diagnostic);
  explicit Error(const std::string& message) : Error(Diagnostic{.message = message}) {}

  [[nodiscard]] const Diagnostic& diagnostic() const { return *diagnostic_; }

  /// The diagnostic, about `file` unless it names a file already.
  [[nodiscard]] Diagnostic about(std::string_view file, int line = 0) const;

 private:
  std::shared_ptr<const Diagnostic> diagnostic_;  // Shared, so that copying an exception cannot throw.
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
