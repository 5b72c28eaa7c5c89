#pragma once

#include <string>
#include <string_view>

/// The documentation of the operators, which is generated from their declarations.

namespace augmill {

/// Returns one line for each operator.
std::string list_operators();

/// Returns an operator's parameters and an example. Throws UsageError if there is no such operator.
std::string describe_operator(std::string_view name);

/// Returns the Markdown of docs/operators.md.
std::string operator_reference();

/// Returns the JSON Schema (draft 7) of recipes.
std::string recipe_schema();

}  // namespace augmill
