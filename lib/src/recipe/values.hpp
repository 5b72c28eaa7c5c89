#pragma once

#include <string>

#include "ops/parameter.hpp"
#include "recipe/json.hpp"

// Between a Parameter and its JSON.

namespace augmill {

// What the key takes, in words: "a number from 0 to 1, or [low, high]".
std::string expectation(const Parameter& parameter);

// Stores a value, or throws UsageError. Sections and steps are the parser's business.
void read_value(const Parameter& parameter, const Json& value, const Location& at);

// Null where the value is absent.
Json current_value(const Parameter& parameter);
Json steps_json(const std::vector<Step>& steps);

// One of the names of a Choice, as a recipe has it.
Json choice_json(std::string_view name);

}  // namespace augmill
