#include "dataset/layout/pattern.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "augmill/error.hpp"
#include "dataset/layout/splits.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

bool starts_with_in_any_case(std::string_view text, std::string_view start) {
  const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter; };
  if (text.size() < start.size()) return false;
  for (std::size_t at = 0; at < start.size(); ++at)
    if (lower(text[at]) != lower(start[at])) return false;
  return true;
}

}  // namespace

Pattern::Pattern(std::string_view text) : text_(text) {
  for (std::string_view rest = text; !rest.empty();) {
    std::size_t used = 1;
    if (rest.starts_with('\\') && rest.size() > 1) {
      add_literal(rest[used++]);
    } else if (rest.starts_with('{')) {
      used = add_field(rest);
    } else if (rest.starts_with("**")) {
      tokens_.push_back({Kind::folders});
      if (rest.starts_with("**/")) used = 3;  // Otherwise the second star stands for the rest of the name.
    } else if (rest == ".*") {
      add_literal(rest[0]);
      tokens_.push_back({Kind::extension});
      used = 2;
    } else if (rest.starts_with('*') || rest.starts_with('?')) {
      tokens_.push_back({rest[0] == '*' ? Kind::text : Kind::character});
    } else {
      add_literal(rest[0]);
    }
    rest.remove_prefix(used);
  }
  // Matching backtracks, so its cost grows with each of these.
  constexpr int most_wildcards = 10;
  const auto is_open = [](const Token& token) { return token.kind == Kind::text || token.kind == Kind::folders; };
  if (std::ranges::count_if(tokens_, is_open) > most_wildcards)
    throw UsageError{fmt::format("the pattern {} has more than {} fields and wildcards", text, most_wildcards)};
}

void Pattern::add_literal(char letter) {
  if (tokens_.empty() || tokens_.back().kind != Kind::literal) tokens_.push_back({Kind::literal});
  tokens_.back().literal += letter;
}

std::size_t Pattern::add_field(std::string_view rest) {
  for (const PathField field : all_fields) {
    const std::string_view name = name_of(field);
    if (!starts_with_in_any_case(rest, name)) continue;
    const bool is_folders = field == PathField::top || field == PathField::sub;
    if (is_folders && !rest.substr(name.size()).starts_with('/')) break;
    tokens_.push_back({is_folders ? Kind::folders : Kind::text, field});
    return name.size() + (is_folders ? 1 : 0);
  }
  throw UsageError{Diagnostic{
      .message = fmt::format("the pattern {} has an unknown field, {}", text_,
                             rest.substr(0, std::min(rest.find('}'), rest.size()) + 1)),
      .hint = R"(The fields are {id}, {split}, {class}, {group}, {top}/ and {sub}/. Write \{ for a brace.)"}};
}

bool Pattern::match_from(std::size_t index, std::string_view rest, Fields& fields,
                         const std::function<bool(const Fields&)>& accept) const {
  if (index == tokens_.size()) return rest.empty() && accept(fields);
  const Token& token = tokens_[index];
  const auto skip = [&](std::size_t length) { return match_from(index + 1, rest.substr(length), fields, accept); };
  const auto skip_text = [&](std::string_view text) {
    return starts_with_in_any_case(rest, text) && skip(text.size());
  };
  const auto take = [&](std::size_t length) {
    if (!token.field) return skip(length);
    fields[*token.field] = rest.substr(0, length);
    if (skip(length)) return true;
    fields[*token.field].reset();
    return false;
  };
  if (token.field && fields[*token.field]) return skip_text(*fields[*token.field]);

  switch (token.kind) {
    case Kind::literal: return skip_text(token.literal);
    case Kind::character: return !rest.empty() && rest[0] != '/' && skip(1);
    case Kind::extension:
      return !rest.empty() && rest.find_first_of("./") == std::string_view::npos && skip(rest.size());
    case Kind::folders:
      for (std::size_t length = rest.size(); length > 0; --length)
        if (rest[length - 1] == '/' && take(length)) return true;
      return take(0);
    case Kind::text: break;
  }
  const std::size_t longest = std::min(rest.find('/'), rest.size());
  if (token.field == PathField::split) {
    // The shortest, so that "{split}_{id}" leaves all of the id to {id}.
    for (std::size_t length = 1; length <= longest; ++length) {
      const bool can_end =
          index + 1 == tokens_.size() || starts_with_in_any_case(rest.substr(length), tokens_[index + 1].literal);
      if (can_end && split_in_words(rest.substr(0, length)) && take(length)) return true;
    }
    return false;
  }
  for (std::size_t length = longest; length > 0; --length)
    if (take(length)) return true;
  return !token.field && take(0);
}

bool Pattern::match(std::string_view path, const std::function<bool(const Fields&)>& accept) const {
  Fields fields;
  return match_from(0, path, fields, accept);
}

std::optional<Fields> Pattern::match(std::string_view path) const {
  Fields fields;
  return match_from(0, path, fields, [](const Fields&) { return true; }) ? std::optional{fields} : std::nullopt;
}

std::string Pattern::fill(const Fields& fields, std::string_view extension) const {
  std::string path;
  for (const Token& token : tokens_)
    path += token.field                     ? fields[*token.field].value_or("")
            : token.kind == Kind::extension ? extension
                                            : std::string_view{token.literal};
  return path;
}

bool Pattern::has(PathField field) const {
  return std::ranges::count(tokens_, std::optional{field}, &Token::field) > 0;
}

bool Pattern::has_wildcard_in_name() const {
  return std::ranges::any_of(tokens_, [](const Token& token) {
    return token.kind == Kind::character || (token.kind == Kind::text && !token.field);
  });
}

std::string Pattern::longest_literal() const {
  std::string_view longest;
  for (const Token& token : tokens_)
    if (token.literal.size() > longest.size()) longest = token.literal;
  return to_lower(longest);
}

std::size_t Pattern::literal_size() const {
  std::size_t size = 0;
  for (const Token& token : tokens_) size += token.literal.size();
  return size;
}

bool is_pattern(std::string_view argument) { return argument.find_first_of("{*") != std::string_view::npos; }

std::string escape_pattern(std::string_view text) {
  std::string pattern;
  for (const char letter : text) {
    if (letter == '{' || letter == '*' || letter == '?' || letter == '\\') pattern += '\\';
    pattern += letter;
  }
  return pattern;
}

std::string_view name_of(PathField field) {
  constexpr std::array names{"{id}", "{split}", "{class}", "{group}", "{top}", "{sub}"};
  return names.at(static_cast<std::size_t>(field));
}

}  // namespace augmill
