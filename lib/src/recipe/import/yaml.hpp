#pragma once

#include <string>
#include <string_view>

#include "recipe/json.hpp"

namespace augmill::importing {

// Under the same limits as parse_json. Throws UsageError.
Json parse_yaml(const std::string& text, std::string_view origin);

}  // namespace augmill::importing
