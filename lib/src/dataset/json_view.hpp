#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace augmill {

// A JSON value that stays in its document's text. As a tree, the 450 MB of COCO's training set would take gigabytes;
// as views it takes the text alone, and fields that mean nothing to us are carried through exactly as they were typed.
class JsonView {
 public:
  struct Member;

  JsonView() = default;  // null

  // Checks the whole document, which must outlive its views. Throws InputError with the line.
  static JsonView parse(std::string_view document);

  [[nodiscard]] bool is_null() const { return text_ == "null"; }
  [[nodiscard]] bool is_object() const { return text_.front() == '{'; }
  [[nodiscard]] bool is_array() const { return text_.front() == '['; }
  [[nodiscard]] bool is_string() const { return text_.front() == '"'; }

  // None unless it is an object, or an array.
  [[nodiscard]] std::vector<Member> members() const;
  [[nodiscard]] std::vector<JsonView> elements() const;

  // Also one in quotes.
  [[nodiscard]] std::optional<double> number() const;

  // The elements of an array; nothing if one is not a number.
  [[nodiscard]] std::optional<std::vector<double>> numbers() const;

  // A string's value, or the text of anything else.
  [[nodiscard]] std::string string() const;

  [[nodiscard]] std::string_view text() const { return text_; }

  // Without white space, and so on one line.
  void append_to(std::string& json) const;

 private:
  explicit JsonView(std::string_view text) : text_(text) {}

  std::string_view text_ = "null";
};

struct JsonView::Member {
  std::string_view key;  // As typed, without its quotes.
  JsonView value;
};

using JsonMembers = std::vector<JsonView::Member>;

// The last member with this key; null if there is none.
JsonView member(const JsonMembers& members, std::string_view key);

// Overwrites each member that has one of these keys, at any depth, with spaces. Lines keep their numbers.
// Throws as JsonView::parse does.
void erase_members(std::string& document, std::span<const std::string> keys);

}  // namespace augmill
