#include "recipe/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

namespace augmill {
namespace {

// What editors and other languages put where JSON stopped.
std::string_view syntax_hint(std::string_view text, std::size_t offset) {
  const std::string_view rest = text.substr(offset);
  if (rest.empty()) return "The text ends early. Look for a missing bracket or quote.";
  const std::size_t before = offset == 0 ? std::string_view::npos : text.find_last_not_of(" \t\r\n", offset - 1);
  const char previous = before == std::string_view::npos ? '\0' : text[before];
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  if (previous == ',' && (rest[0] == ']' || rest[0] == '}')) return "Remove the comma before the closing bracket.";
  if (rest[0] == '\'' || rest.starts_with("\u201c") || rest.starts_with("\u201d") || rest.starts_with("\u2018"))
    return "JSON takes straight double quotes.";
  if (rest.starts_with("\u00a0")) return "This is a no-break space. Type an ordinary space.";
  if (rest.starts_with("\u2212") || rest.starts_with("\u2013")) return "This is a dash. Type a plain minus sign.";
  if (rest[0] == '#') return "A comment starts with //.";
  if (rest[0] == '.') return "A number starts with a digit, as in 0.5.";
  if (rest[0] == '(') return "A range takes square brackets: [low, high].";
  if (rest.starts_with("True") || rest.starts_with("False")) return "Write true and false in lower case.";
  if (rest.starts_with("NaN") || rest.starts_with("Infinity")) return "A number must be finite.";
  if (rest.starts_with("```")) return "Remove the Markdown fence around the recipe.";
  if (is_digit(rest[0]) && (previous == ',' || is_digit(previous)))
    return "Decimals take a point, not a comma, and a number has no separators or leading zeros.";
  return {};
}

// Reads the text once before the library does, which would let the last of two equal keys win.
class JsonInspector final : public Json::json_sax_t {
 public:
  JsonInspector(std::string_view text, std::string_view origin) : text_(text), origin_(origin) {}

  bool null() override { return next(); }
  bool boolean(bool /*value*/) override { return next(); }
  bool number_integer(number_integer_t /*value*/) override { return next(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return next(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return next(); }
  bool string(string_t& /*value*/) override { return next(); }
  bool binary(binary_t& /*value*/) override { return next(); }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    std::vector<std::string>& keys = levels_.back().keys;
    const bool repeated = std::ranges::find(keys, name) != keys.end();
    keys.push_back(name);
    if (repeated) throw here().error(fmt::format("the key {} is repeated", in_quotes(name)), "Keep one of the two.");
    if (keys.size() > max_json_keys)
      throw here().error(fmt::format("an object may have at most {} keys", max_json_keys));
    return true;
  }

  bool parse_error(std::size_t read, const std::string& /*token*/, const Json::exception& error) override {
    const std::size_t offset = std::min(std::max<std::size_t>(read, 1) - 1, text_.size());
    std::size_t line = 1, column = 1;
    for (std::size_t index = 0; index < offset; ++index) {
      if (text_[index] == '\n' || (text_[index] == '\r' && !text_.substr(index).starts_with("\r\n"))) {
        ++line;
        column = 1;
      } else if ((text_[index] & 0xc0) != 0x80) {
        ++column;
      }
    }
    throw Location{origin_}.error(fmt::format("line {}, column {}: {}", line, column, cause(error.what())),
                                  syntax_hint(text_, offset));
  }

 private:
  struct Level {
    std::vector<std::string> keys;
    std::size_t index = 0;
  };

  // The library's words, without its codes, its position, and its copy of the text.
  static std::string cause(std::string_view what) {
    const std::size_t dash = what.find(" - ");
    what.remove_prefix(dash == std::string_view::npos ? what.find("] ") + 2 : dash + 3);
    return fmt::format("not valid JSON: {}", what.substr(0, std::min<std::size_t>(what.find("; last read"), 200)));
  }

  bool next() {
    if (!levels_.empty()) ++levels_.back().index;
    return true;
  }

  bool open() {
    if (levels_.size() == max_json_depth)
      throw Location{origin_}.error(
          fmt::format("the JSON is nested too deeply: the limit is {} levels", max_json_depth));
    levels_.emplace_back();
    return true;
  }

  bool close() {
    levels_.pop_back();
    return next();
  }

  [[nodiscard]] Location here() const {
    Location at{origin_};
    for (const Level& level : levels_) at = level.keys.empty() ? at / level.index : at / level.keys.back();
    return at;
  }

  std::string_view text_, origin_;
  std::vector<Level> levels_;
};

// A missing key is made, and "-" or the next index appends to a list.
Json& child_to_set(Json& parent, const std::string& token, const Location& at) {
  if (parent.is_null() && token == "-") parent = Json::array();
  if (parent.is_null() || parent.is_object()) return parent[token];
  if (!parent.is_array()) throw at.error(fmt::format("the value is {}, so it has no keys or items", brief(parent)));
  std::size_t index = parent.size();
  const char* end = token.data() + token.size();
  const auto number = std::from_chars(token.data(), end, index);
  if ((token != "-" && (number.ec != std::errc{} || number.ptr != end)) || index > parent.size())
    throw at.error(fmt::format("the list has no item {}: it has {}, counted from 0", in_quotes(token), parent.size()));
  return parent[index];
}

std::vector<std::string> pointer_tokens(std::string_view text, const Location& at) {
  std::vector<std::string> tokens;
  try {
    for (Json::json_pointer rest{std::string{text}}; !rest.empty(); rest.pop_back()) tokens.push_back(rest.back());
  } catch (const Json::exception&) {
    throw at.error("this is not a JSON pointer", "Inside a key, write ~0 for ~ and ~1 for /.");
  }
  if (tokens.size() > max_json_depth) throw at.error("the pointer is nested too deeply");
  std::ranges::reverse(tokens);
  return tokens;
}

std::string dumped(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

bool holds_steps(const Json& value) {
  if (value.is_object()) return value.contains("steps") && holds_steps(value["steps"]);
  return value.is_array() && !value.empty() && value[0].is_object() && value[0].contains("op");
}

// `taken` is the length of what is already on the line.
std::string laid_out(const Json& value, std::size_t indent, std::size_t taken) {
  constexpr std::size_t page_width = 120;
  std::string text = one_line(value);
  const bool fits = taken + text.size() < page_width || (value.contains("op") && value["op"].is_string());
  if (!value.is_structured() || value.empty() || (indent > 0 && fits && !holds_steps(value))) return text;
  text.clear();
  for (const auto& item : value.items()) {
    const std::string start = std::string(indent + 2, ' ') + (value.is_object() ? dumped(item.key()) + ": " : "");
    text += (text.empty() ? "\n" : ",\n") + start + laid_out(item.value(), indent + 2, start.size());
  }
  return fmt::format("{}{}\n{:{}}{}", value.is_object() ? '{' : '[', text, "", indent, value.is_object() ? '}' : ']');
}

}  // namespace

Json parse_json(std::string_view text, std::string_view origin) {
  JsonInspector inspector{text, origin};
  Json::sax_parse(text, static_cast<Json::json_sax_t*>(&inspector), Json::input_format_t::json, true, true);
  return Json::parse(text, nullptr, true, true);
}

void apply_override(Json& document, std::string_view assignment) {
  const std::string origin = "--set " + in_quotes(assignment);
  Location at{origin};
  const std::size_t equals = assignment.find('=');
  if (!assignment.starts_with('/') || equals == std::string_view::npos)
    throw at.error("expected POINTER=VALUE, where the JSON pointer starts with /",
                   "For example: --set /pipeline/0/width=320");
  const std::string_view text = assignment.substr(equals + 1);
  Json* target = &document;
  for (const std::string& token : pointer_tokens(assignment.substr(0, equals), at)) {
    target = &child_to_set(*target, token, at);
    at = at / token;
  }
  // A string goes through JSON too, which mends invalid UTF-8.
  *target = parse_json(Json::accept(text, true) ? std::string{text} : dumped(text), origin);
}

Json json_number(double value) {
  if (value == std::floor(value) && std::abs(value) < 0x1p53) return static_cast<std::int64_t>(value);
  return value;
}

std::string one_line(const Json& value) {
  // fmt finds the shortest digits always, and the JSON library only nearly always.
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  if (!value.is_structured()) return dumped(value);
  std::string text;
  for (const auto& item : value.items())
    text += (text.empty() ? "" : ", ") + (value.is_object() ? dumped(item.key()) + ": " : "") + one_line(item.value());
  return value.is_object() ? '{' + text + '}' : '[' + text + ']';
}

std::string pretty(const Json& document) { return laid_out(document, 0, 0) + '\n'; }

std::string brief(const Json& value) {
  if (value.is_string()) return "the text " + in_quotes(value.get_ref<const std::string&>());
  std::string text = one_line(value);
  if (text.size() <= 60) return text;
  return value.is_object() ? "an object" : fmt::format("a list of {} items", value.size());
}

}  // namespace augmill
