#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "recipe/location.hpp"

namespace augmill {

using Json = nlohmann::ordered_json;

inline constexpr std::size_t max_json_depth = 64;
inline constexpr std::size_t max_json_keys = 1000;  // In one object, where they are looked up one by one.

// JSON with comments, in UTF-8. Throws UsageError for bad syntax, a repeated key or deep nesting.
Json parse_json(std::string_view text, std::string_view origin);

// Applies "/json/pointer=value". Throws UsageError.
void apply_override(Json& document, std::string_view assignment);

// A whole number is written without a fraction.
Json json_number(double value);

// On one line, with a space after each comma and colon.
std::string one_line(const Json& value);

// For people: one step to a line, and whatever else is short. Ends with a newline.
std::string pretty(const Json& document);

// For messages: the value itself if it is short, or else its kind.
std::string brief(const Json& value);

}  // namespace augmill
