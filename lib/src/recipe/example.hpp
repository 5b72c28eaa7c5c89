#pragma once

#include <string>
#include <string_view>

#include "ops/parameter.hpp"

namespace augmill {

// A whole step, as JSON.
inline std::string example_step(std::string_view name, const Declaration& declaration) {
  std::string step = R"({"op": ")" + std::string{name} + '"';
  if (!declaration.example.empty()) step.append(", ").append(declaration.example);
  return step + '}';
}

}  // namespace augmill
