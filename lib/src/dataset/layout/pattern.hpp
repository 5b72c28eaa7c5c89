#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace augmill {

// `top` and `sub` are runs of folders, perhaps empty. The others are parts of one name.
enum class PathField : std::uint8_t { id, split, category, group, top, sub };
inline constexpr std::array all_fields{PathField::id,    PathField::split, PathField::category,
                                       PathField::group, PathField::top,   PathField::sub};

// What the fields of a pattern matched. Each is a view of the path, and a run of folders has its last "/".
class Fields {
 public:
  std::optional<std::string_view>& operator[](PathField field) { return texts_[static_cast<std::size_t>(field)]; }
  std::optional<std::string_view> operator[](PathField field) const { return texts_[static_cast<std::size_t>(field)]; }

 private:
  std::array<std::optional<std::string_view>, all_fields.size()> texts_;
};

// Says where files are, as in "images/{split}/{id}.jpg". docs/layouts.md describes the language.
// ASCII letters match in either case.
class Pattern {
 public:
  // Throws UsageError.
  explicit Pattern(std::string_view text);

  // Calls `accept` with each way in which the path matches, the longest fields first, until it returns true.
  bool match(std::string_view path, const std::function<bool(const Fields&)>& accept) const;
  [[nodiscard]] std::optional<Fields> match(std::string_view path) const;

  // The path that has these fields. A wildcard stands for nothing, and ".*" for `extension`.
  [[nodiscard]] std::string fill(const Fields& fields, std::string_view extension) const;

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] bool has(PathField field) const;

  // Whether files that differ in more than their extension can have the same fields.
  [[nodiscard]] bool has_wildcard_in_name() const;

  // In lower case. Every path that matches holds it.
  [[nodiscard]] std::string longest_literal() const;

  // Of two patterns that match a path, the one with more literal characters describes it better.
  [[nodiscard]] std::size_t literal_size() const;

 private:
  enum class Kind : std::uint8_t { literal, character, text, folders, extension };
  struct Token {
    Kind kind;
    std::optional<PathField> field;
    std::string literal;
  };

  void add_literal(char letter);
  [[nodiscard]] std::size_t add_field(std::string_view rest);
  bool match_from(std::size_t index, std::string_view rest, Fields& fields,
                  const std::function<bool(const Fields&)>& accept) const;

  std::string text_;
  std::vector<Token> tokens_;
};

// Whether an argument is a pattern, and not the path of a folder or a file.
bool is_pattern(std::string_view argument);

// The pattern that matches just this text.
std::string escape_pattern(std::string_view text);

// "{class}" for PathField::category.
std::string_view name_of(PathField field);

}  // namespace augmill
