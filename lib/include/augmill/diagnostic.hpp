#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace augmill {

struct Input;

/// What a diagnostic is about. Code that reacts to a diagnostic looks at its kind, and never at its text.
enum class DiagnosticKind : std::uint8_t {
  other,
  unreadable_image,
  malformed_label,
  unpaired_label,
  unnamed_class,
  duplicate,
  same_source,
  unexplained,  ///< A file of INPUT that may hold labels or images, and that no reader used.
  near_duplicate,
  conflicting_labels,
  doubled_object,
  blank,
  similar_class_names,
  blurry,
  dark,
  overexposed,
  odd_size,
  tiny_object,
  class_missing_in_split,
};

/// Returns the name that `inspect --json` prints for a kind.
std::string_view name_of(DiagnosticKind kind);

/// An error, a problem of a dataset, or a note.
struct Diagnostic {
  DiagnosticKind kind = DiagnosticKind::other;
  std::string file;     ///< The file that it is about, if any. Files of a dataset are named relative to INPUT.
  int line = 0;         ///< The line of `file`, counted from 1. It is 0 if no particular line is meant.
  std::string other;    ///< A second file, such as the duplicate of `file`.
  std::string message;  ///< What is wrong, as a clause that can follow "FILE:LINE: ".
  std::string hint;     ///< What the user can do about it, in whole sentences.
  /// An input that would be accepted. The program prints it as a command, and Python as arguments.
  std::shared_ptr<const Input> retry;
};

/// Returns "FILE:LINE: MESSAGE", with the hint on an indented line of its own.
std::string to_string(const Diagnostic& diagnostic);

}  // namespace augmill
