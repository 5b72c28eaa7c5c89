#pragma once

#include <string_view>

#include "ops/registry.hpp"
#include "recipe/location.hpp"

namespace augmill {

// Throws UsageError, with the nearest name.
const ops::Entry& find_operator(std::string_view name, const Location& at);

}  // namespace augmill
