#include "dataset/json_view.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>
#include <tuple>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/text.hpp"
#include "util/string_escape.hpp"

// `parse` checks the document, so the other scanning here has only valid JSON to find its way in.

namespace augmill {
namespace {

constexpr std::size_t max_json_depth = 64, usual_members = 12;

constexpr bool is_json_space(char letter) {
  return letter == ' ' || letter == '\n' || letter == '\t' || letter == '\r';
}

constexpr std::size_t end_of_string(std::string_view text, std::size_t at) {
  for (++at; text[at] != '"'; ++at)
    if (text[at] == '\\') ++at;
  return at + 1;
}

std::size_t end_of_value(std::string_view text, std::size_t at) {
  if (text[at] == '"') return end_of_string(text, at);
  if (text[at] != '{' && text[at] != '[') {
    while (at < text.size() && text[at] != ',' && text[at] != ']' && text[at] != '}' && !is_json_space(text[at])) ++at;
    return at;
  }
  for (std::size_t depth = 0;;) {
    // The closing bracket ends this search, though no null character may follow. It is quick over lists of numbers.
    at += std::strcspn(&text[at], "\"[]{}");  // NOLINT(*-stringview-data-usage)
    const char letter = text[at];
    at = letter == '"' ? end_of_string(text, at) : at + 1;
    if ((letter == '{' || letter == '[') && ++depth > max_json_depth)
      throw InputError{"the JSON is nested more than " + std::to_string(max_json_depth) + " levels deep"};
    if ((letter == '}' || letter == ']') && --depth == 0) return at;
  }
}

// The values, and keys, directly inside an array or object.
class JsonCursor {
 public:
  explicit JsonCursor(std::string_view container) : text_(container) {}

  bool has_next() {
    while (is_json_space(text_[at_]) || text_[at_] == ',' || text_[at_] == ':') ++at_;
    return at_ + 1 < text_.size();
  }

  std::string_view next() {
    has_next();
    const std::size_t start = std::exchange(at_, end_of_value(text_, at_));
    return text_.substr(start, at_ - start);
  }

  // Reads a bare number without first searching for its end. At anything else it stays, and returns nothing.
  std::optional<double> next_number() {
    double value = 0;
    const auto [end, error] = std::from_chars(&text_[at_], &text_.back(), value);
    if (error != std::errc{} || std::abs(value) > largest_number) return std::nullopt;
    at_ = end - text_.data();
    return value;
  }

 private:
  std::string_view text_;
  std::size_t at_ = 1;
};

// Keys are compared as they were typed, so one such as "\u0062box" would pass for an unknown key.
void refuse_escaped_letters(std::string_view key) {
  static const RE2 escaped_letter{R"((^|[^\\])(\\\\)*\\u00([46][1-9a-fA-F]|[57][0-9aA]|5[fF]))"};
  if (RE2::PartialMatch({key.data(), key.size()}, escaped_letter))
    throw InputError{
        Diagnostic{.message = "the key " + printable(key.substr(0, 60)) + " has a plain letter written as an escape",
                   .hint = "Write the file again without such escapes, as `python3 -m json.tool` does."}};
}

// Accepts nearly all valid JSON, much faster than nlohmann/json, which converts every number to check it.
// It leaves rare strings and numbers to nlohmann/json, which also judges any document that fails here.
class JsonChecker {
 public:
  explicit JsonChecker(std::string_view text) : at_(text.data()), end_(at_ + text.size()) {}

  // The bracket at the end stops every search for digits or spaces.
  bool is_valid() && { return at_ != end_ && (end_[-1] == '}' || end_[-1] == ']') && skip_value(0) && at_ == end_; }

 private:
  constexpr bool take(char letter) {
    const bool is_there = at_ != end_ && *at_ == letter;
    at_ += is_there ? 1 : 0;
    return is_there;
  }

  constexpr void skip_spaces() {
    while (at_ != end_ && is_json_space(*at_)) ++at_;
  }

  bool skip_string(bool is_key) {
    const char* const start = at_;
    if (!take('"')) return false;
    bool is_plain = true;
    for (; at_ != end_ && *at_ != '"'; ++at_) {
      is_plain &= *at_ >= ' ' && *at_ <= '~' && *at_ != '\\';
      if (*at_ == '\\' && at_ + 1 != end_) ++at_;
    }
    if (!take('"')) return false;
    if (is_key && !is_plain) refuse_escaped_letters({start, at_});
    return is_plain || nlohmann::json::accept(start, at_);
  }

  // Where a number without an exponent ends; null if there is none.
  [[gnu::always_inline]] static const char* end_of_plain_number(const char* start) {
    constexpr std::ptrdiff_t longest = 300;  // More digits may overflow.
    const char* at = start + (*start == '-' ? 1 : 0);
    const auto skip_digits = [&] {
      const char* const first = at;
      while (*at >= '0' && *at <= '9') ++at;
      return at - first;
    };
    const bool leads_with_zero = *at == '0';
    if (const auto digits = skip_digits(); digits == 0 || (leads_with_zero && digits > 1)) return nullptr;
    if (*at == '.') {
      ++at;
      if (skip_digits() == 0) return nullptr;
    }
    return at - start < longest ? at : nullptr;
  }

  // Polygons are most of a large file. This passes all but the last of a list's numbers.
  void skip_listed_numbers() {
    if (at_ == end_) return;
    const char* at = at_;
    for (const char* end = nullptr; (end = end_of_plain_number(at)) != nullptr && *end == ',';)
      for (at = end + 1; is_json_space(*at);) ++at;
    at_ = at;
  }

  bool skip_scalar() {
    const char* const start = at_;
    while (at_ != end_ && *at_ != ',' && *at_ != ']' && *at_ != '}' && *at_ > ' ' && *at_ <= '~') ++at_;
    return (at_ != end_ && end_of_plain_number(start) == at_) || nlohmann::json::accept(start, at_);
  }

  bool skip_items(bool has_keys, std::size_t depth) {
    const char close = has_keys ? '}' : ']';
    skip_spaces();
    if (take(close)) return true;
    if (!has_keys) skip_listed_numbers();
    for (bool is_more = true; is_more; is_more = take(',')) {
      if (has_keys) {
        skip_spaces();
        if (!skip_string(/*is_key=*/true)) return false;
        skip_spaces();
        if (!take(':')) return false;
      }
      if (!skip_value(depth)) return false;
    }
    return take(close);
  }

  // With the spaces on both sides.
  bool skip_value(std::size_t depth) {
    skip_spaces();
    const bool is_object = take('{');
    const bool is_valid = is_object || take('[')       ? depth < max_json_depth && skip_items(is_object, depth + 1)
                          : at_ != end_ && *at_ == '"' ? skip_string(/*is_key=*/false)
                                                       : skip_scalar();
    skip_spaces();
    return is_valid;
  }

  const char *at_, *end_;
};

// Parses again, keeping nothing, for the message that `accept` does not give.
Diagnostic syntax_error_in(std::string_view document) {
  constexpr std::size_t longest = 200;
  try {
    std::ignore = nlohmann::json::parse(document, [](auto&&...) { return false; });
  } catch (const nlohmann::json::parse_error& error) {
    const std::string_view message = error.what();
    return {.line = static_cast<int>(1 + std::ranges::count(document.substr(0, error.byte - 1), '\n')),
            .message = "the file is not valid JSON at " + std::string{message.substr(message.find(", ") + 2, longest)}};
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    return {.message = std::string{message.substr(message.find(' ') + 1, longest)}};
  }
  return {.message = "the file is not valid JSON"};
}

void erase_members_of(JsonView json, std::string& document, std::span<const std::string> keys) {
  constexpr std::string_view spaces = " \t\r\n";
  for (const JsonView element : json.elements()) erase_members_of(element, document, keys);
  for (const auto& [key, value] : json.members()) {
    if (std::ranges::count(keys, key) == 0) {
      erase_members_of(value, document, keys);
      continue;
    }
    // One comma goes with the member: the next, or else the one before.
    std::size_t start = key.data() - 1 - document.data();
    std::size_t end = document.find_first_not_of(spaces, value.text().data() + value.text().size() - document.data());
    if (document[end] == ',')
      ++end;
    else if (const std::size_t before = document.find_last_not_of(spaces, start - 1); document[before] == ',')
      start = before;
    for (char& letter : std::span{document}.subspan(start, end - start))
      if (letter != '\n') letter = ' ';
  }
}

}  // namespace

JsonView JsonView::parse(std::string_view document) {
  constexpr std::string_view spaces = " \t\r\n";
  if (JsonChecker{document.substr(0, document.find_last_not_of(spaces) + 1)}.is_valid())
    return JsonView{trimmed(document)};
  if (!nlohmann::json::accept(document)) throw InputError{syntax_error_in(document)};
  const std::size_t start = document.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  return JsonView{document.substr(start, end_of_value(document, start) - start)};
}

JsonMembers JsonView::members() const {
  JsonMembers all;
  if (!is_object()) return all;
  all.reserve(usual_members);
  for (JsonCursor cursor{text_}; cursor.has_next();) {
    const std::string_view key = cursor.next();
    all.push_back({key.substr(1, key.size() - 2), JsonView{cursor.next()}});
  }
  return all;
}

std::vector<JsonView> JsonView::elements() const {
  std::vector<JsonView> all;
  if (!is_array()) return all;
  for (JsonCursor cursor{text_}; cursor.has_next();) all.push_back(JsonView{cursor.next()});
  return all;
}

std::optional<double> JsonView::number() const {
  return parse_number(is_string() ? trimmed(text_.substr(1, text_.size() - 2)) : text_);
}

std::optional<std::vector<double>> JsonView::numbers() const {
  std::vector<double> all;
  if (!is_array()) return all;
  all.reserve(text_.size() / 4);
  for (JsonCursor cursor{text_}; cursor.has_next();) {
    std::optional<double> number = cursor.next_number();
    if (!number) number = JsonView{cursor.next()}.number();
    if (!number) return std::nullopt;
    all.push_back(*number);
  }
  return all;
}

std::string JsonView::string() const {
  if (!is_string()) return std::string{text_};
  if (text_.find('\\') == std::string_view::npos) return std::string{text_.substr(1, text_.size() - 2)};
  return nlohmann::json::parse(text_).get<std::string>();
}

void JsonView::append_to(std::string& json) const {
  for (std::size_t at = 0; at < text_.size();) {
    const std::size_t end = text_[at] == '"' ? end_of_string(text_, at) : at + 1;
    if (!is_json_space(text_[at])) json.append(text_, at, end - at);
    at = end;
  }
}

JsonView member(const JsonMembers& members, std::string_view key) {
  JsonView last;
  for (const JsonView::Member& one : members)
    if (one.key == key) last = one.value;
  return last;
}

void erase_members(std::string& document, std::span<const std::string> keys) {
  if (!keys.empty()) erase_members_of(JsonView::parse(document), document, keys);
}

}  // namespace augmill
