#pragma once

#include <yaml-cpp/yaml.h>

#include <string>
#include <string_view>

#include "augmill/error.hpp"

namespace augmill {

// Reads a document as PyYAML does: in every map, "<<" is merged and the last of a repeated key counts.
// The result is safe to walk: its scalars are UTF-8, and its depth and size are limited with the aliases expanded.
// Throws InputError about `file`.
YAML::Node load_yaml(const std::string& text, std::string_view file);

// An error about `file`, at the line of `node`.
InputError yaml_error(std::string_view file, const YAML::Node& node, std::string message);

}  // namespace augmill
