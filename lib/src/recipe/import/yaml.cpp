#include "recipe/import/yaml.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "util/yaml.hpp"

namespace augmill::importing {
namespace {

Json scalar_value(const YAML::Node& node) {
  const std::string& text = node.Scalar();
  if (node.Tag() == "!") return text;  // It was in quotes.
  if (bool flag = false; text.size() > 1 && YAML::convert<bool>::decode(node, flag)) return flag;
  double number = 0;
  const char* end = text.data() + text.size();
  const auto read = std::from_chars(text.data(), end, number);
  if (read.ec != std::errc{} || read.ptr != end || !std::isfinite(number)) return text;
  return text.find('.') == std::string::npos ? json_number(number)
                                             : Json(number);  // 1.0 may be a fraction where 1 is a pixel.
}

Json yaml_to_json(const YAML::Node& node, std::string_view origin) {
  if (node.IsScalar()) return scalar_value(node);
  if (node.IsMap() && node.size() > max_json_keys)
    throw yaml_error(origin, node, fmt::format("a map has more than {} keys, which is the limit", max_json_keys));
  Json value = node.IsMap() ? Json::object() : node.IsSequence() ? Json::array() : Json();
  for (const auto& item : node) {
    if (node.IsMap())
      value[item.first.Scalar()] = yaml_to_json(item.second, origin);
    else
      value.push_back(yaml_to_json(item, origin));
  }
  return value;
}

}  // namespace

Json parse_yaml(const std::string& text, std::string_view origin) {
  try {
    return yaml_to_json(load_yaml(text, origin), origin);
  } catch (const InputError& error) {
    throw UsageError{error.diagnostic()};
  }
}

}  // namespace augmill::importing
