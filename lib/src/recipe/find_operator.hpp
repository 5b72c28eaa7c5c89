#pragma once

#include <string_view>

#include "ops/registry.hpp"
#include "recipe/location.hpp"

namespace augmill {

// Throws UsageError, with the nearest name.
inline const ops::Entry& find_operator(std::string_view name, const Location& at) {
  Keys names;
  for (const ops::Entry& entry : ops::registry) {
    if (entry.name == name) return entry;
    names.push_back(entry.name);
  }
  throw at.error("there is no operator " + in_quotes(name), suggestion(name, names) + "There are: " + listed(names));
}

}  // namespace augmill
