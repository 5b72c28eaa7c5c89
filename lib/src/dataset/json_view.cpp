#include "dataset/json_view.hpp"

#include <nlohmann/json.hpp>
#include <tuple>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/text.hpp"

// nlohmann/json checks the document, so the scanning here has only valid JSON to find its way in.

namespace augmill {
namespace {

constexpr std::size_t max_json_depth = 64;

bool is_json_space(char letter) { return letter == ' ' || letter == '\n' || letter == '\t' || letter == '\r'; }

std::size_t end_of_string(std::string_view text, std::size_t at) {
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
    const char letter = text[at];
    at = letter == '"' ? end_of_string(text, at) : at + 1;
    if ((letter == '{' || letter == '[') && ++depth > max_json_depth)
      throw InputError{"is nested more than " + std::to_string(max_json_depth) + " deep"};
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

 private:
  std::string_view text_;
  std::size_t at_ = 1;
};

// Parses again, keeping nothing, for the message that `accept` does not give.
std::string syntax_error_in(std::string_view document) {
  try {
    std::ignore = nlohmann::json::parse(document, [](auto&&...) { return false; });
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    return std::string{message.substr(message.find(' ') + 1, 200)};
  }
  return "is not JSON";
}

}  // namespace

JsonView JsonView::parse(std::string_view document) {
  if (!nlohmann::json::accept(document)) throw InputError{syntax_error_in(document)};
  const std::size_t start = document.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  return JsonView{document.substr(start, end_of_value(document, start) - start)};
}

JsonMembers JsonView::members() const {
  JsonMembers all;
  if (!is_object()) return all;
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

}  // namespace augmill
