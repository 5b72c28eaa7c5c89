#include "recipe/import/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <charconv>
#include <cmath>

#include "recipe/text.hpp"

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

// An alias repeats a node, and may repeat one that holds it: so count what is made, and not what was read.
class YamlConverter {
 public:
  Json convert(const YAML::Node& node, const Location& at, std::size_t depth) {
    bytes_ += at.pointer.size() + node.Scalar().size();
    if (depth > max_json_depth || bytes_ > 4 * max_recipe_bytes || (node.IsMap() && node.size() > max_json_keys))
      throw Location{at.origin}.error("is too large, or nested too deeply, to be a pipeline");
    if (node.IsScalar()) return scalar_value(node);
    Json value = node.IsMap() ? Json::object() : node.IsSequence() ? Json::array() : Json();
    for (const auto& item : node) {
      if (node.IsSequence()) {
        value.push_back(convert(item, at / value.size(), depth + 1));
        continue;
      }
      const std::string& key = item.first.Scalar();
      if (key == "<<") throw(at / key).error("merge keys are not read", "Write out the keys that it stands for.");
      if (value.contains(key)) throw(at / key).error(fmt::format("the key {} is repeated", in_quotes(key)));
      value[key] = convert(item.second, at / key, depth + 1);
    }
    return value;
  }

 private:
  std::size_t bytes_ = 0;
};

}  // namespace

Json parse_yaml(const std::string& text, std::string_view origin) {
  const Location at{origin};
  try {
    return YamlConverter{}.convert(YAML::Load(text), at, 0);
  } catch (const YAML::Exception& error) {
    throw at.error(
        fmt::format("line {}, column {}: not valid YAML: {}", error.mark.line + 1, error.mark.column + 1, error.msg));
  }
}

}  // namespace augmill::importing
