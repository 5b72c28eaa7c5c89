#pragma once

#include <string>
#include <string_view>

#include "recipe/json.hpp"

namespace augmill::importing {

// The document of load_yaml, as JSON. Throws UsageError.
Json parse_yaml(const std::string& text, std::string_view origin);

}  // namespace augmill::importing
