#pragma once

#include <span>
#include <string>
#include <string_view>

#include "augmill/error.hpp"

namespace augmill {

// A value in a document, for messages.
struct Location {
  std::string_view origin;
  std::string pointer;

  [[nodiscard]] Location operator/(std::string_view key) const;
  [[nodiscard]] Location operator/(std::size_t index) const { return *this / std::to_string(index); }

  // "flowers.json: /pipeline/3: message"
  [[nodiscard]] std::string say(std::string_view message) const;
  // The hint goes on a line of its own.
  [[nodiscard]] UsageError error(std::string_view message, std::string_view hint = {}) const;
};

// In double quotes, with control characters escaped, and cut short if it is long.
std::string in_quotes(std::string_view text);

// "a, b or c", where `last` is "or".
std::string listed(std::span<const std::string_view> names, std::string_view last = {});

// `did you mean "sigma"? `, or nothing if no name is near.
std::string suggestion(std::string_view typed, std::span<const std::string_view> known);

}  // namespace augmill
