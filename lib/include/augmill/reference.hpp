#pragma once

#include <string>
#include <string_view>

/// What the operators' declarations say, for people and for editors.

namespace augmill {

/// One line for each operator.
std::string list_operators();

/// Its parameters and an example. Throws UsageError if there is no such operator.
std::string describe_operator(std::string_view name);

/// The Markdown of docs/operators.md.
std::string operator_reference();

/// The JSON Schema of recipes, of draft 7.
std::string recipe_schema();

}  // namespace augmill
