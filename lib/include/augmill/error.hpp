#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "augmill/diagnostic.hpp"

namespace augmill {

/// The base class of the library's errors. The message says which file, what is wrong, and what to do.
class Error : public std::runtime_error {
 public:
  /// `what()` is the diagnostic as text. A NUL, which would end that text, is spelled out as "\x00".
  explicit Error(Diagnostic diagnostic);
  explicit Error(const std::string& message) : Error(Diagnostic{.message = message}) {}

  [[nodiscard]] const Diagnostic& diagnostic() const { return *diagnostic_; }

  /// Returns the diagnostic with `file` and `line` filled in, unless it already names a file.
  [[nodiscard]] Diagnostic about(std::string_view file, int line = 0) const;

 private:
  std::shared_ptr<const Diagnostic> diagnostic_;  // Shared, so that copying an exception cannot throw.
};

/// The call or the recipe is wrong, and nothing was written. The program exits with 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// One image, or its labels, cannot be used. The program continues with the other images, and exits with 1.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A system error, such as a full disk or a missing device, stopped the work. The program exits with 3.
class EnvironmentError : public Error {
 public:
  using Error::Error;
};

}  // namespace augmill
