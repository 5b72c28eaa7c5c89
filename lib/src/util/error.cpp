#include "augmill/error.hpp"

#include <fmt/core.h>

#include <string>
#include <utility>

#include "util/string_escape.hpp"

namespace augmill {
namespace {

std::string without_nul(const std::string& message) {
  std::string text;
  for (const char letter : message) text += letter == '\0' ? std::string{"\\x00"} : std::string{letter};
  return text;
}

}  // namespace

std::string_view name_of(DiagnosticKind kind) {
  switch (kind) {
    case DiagnosticKind::unreadable_image: return "unreadable_image";
    case DiagnosticKind::malformed_label: return "malformed_label";
    case DiagnosticKind::unpaired_label: return "unpaired_label";
    case DiagnosticKind::unnamed_class: return "unnamed_class";
    case DiagnosticKind::duplicate: return "duplicate";
    case DiagnosticKind::same_source: return "same_source";
    case DiagnosticKind::unexplained: return "unexplained";
    case DiagnosticKind::near_duplicate: return "near_duplicate";
    case DiagnosticKind::conflicting_labels: return "conflicting_labels";
    case DiagnosticKind::doubled_object: return "doubled_object";
    case DiagnosticKind::blank: return "blank";
    case DiagnosticKind::similar_class_names: return "similar_class_names";
    case DiagnosticKind::blurry: return "blurry";
    case DiagnosticKind::dark: return "dark";
    case DiagnosticKind::overexposed: return "overexposed";
    case DiagnosticKind::odd_size: return "odd_size";
    case DiagnosticKind::tiny_object: return "tiny_object";
    case DiagnosticKind::class_missing_in_split: return "class_missing_in_split";
    case DiagnosticKind::other: break;
  }
  return "other";
}

std::string to_string(const Diagnostic& diagnostic) {
  std::string text = printable(diagnostic.file);
  if (diagnostic.line > 0) text += fmt::format(":{}", diagnostic.line);
  if (!text.empty()) text += ": ";
  text += diagnostic.message;
  return diagnostic.hint.empty() ? text : text + "\n  " + diagnostic.hint;
}

Error::Error(Diagnostic diagnostic)
    : std::runtime_error(without_nul(to_string(diagnostic))),
      diagnostic_(std::make_shared<const Diagnostic>(std::move(diagnostic))) {}

Diagnostic Error::about(std::string_view file, int line) const {
  Diagnostic located = *diagnostic_;
  if (!located.file.empty()) return located;
  located.file = file;
  if (line > 0) located.line = line;
  return located;
}

}  // namespace augmill
