#include "util/yaml.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "util/unicode.hpp"

namespace augmill {
namespace {

constexpr int max_yaml_depth = 64;
constexpr int max_yaml_items = 250'000;

InputError error_at(std::string_view file, const YAML::Mark& mark, std::string message) {
  return InputError{Diagnostic{.file = std::string{file}, .line = mark.line + 1, .message = std::move(message)}};
}

std::string too_deep_message() {
  return fmt::format("the YAML is nested too deeply: the limit is {} levels", max_yaml_depth);
}

// Checks and completes a parsed document in place.
class YamlResolver {
 public:
  YamlResolver(const std::string& text, std::string_view file)
      : file_{file},
        is_utf8_{!first_invalid_utf8(text)},
        bytes_left_{8 * std::max<std::int64_t>(std::ssize(text), 1 << 17)} {}

  // A node is visited once for each alias of it, as a caller's walk will visit it.
  void resolve(YAML::Node node, int depth) {
    if (depth > max_yaml_depth) throw yaml_error(file_, node, too_deep_message());
    bytes_left_ -= 1 + std::ssize(node.Scalar());
    if (bytes_left_ < 0)
      throw yaml_error(file_, node,
                       "the YAML is too large once its aliases are expanded: the limit is 8 times its size, or 1 MiB");
    if (node.IsScalar()) require_utf8(node);
    for (const auto& child : node) {
      if (node.IsMap()) resolve(child.first, depth + 1);
      resolve(node.IsMap() ? child.second : static_cast<const YAML::Node&>(child), depth + 1);
    }
    if (node.IsMap()) merge_keys(node);
  }

 private:
  using Entries = std::vector<std::pair<YAML::Node, YAML::Node>>;

  // Only scalars are checked, since a comment may be in any encoding.
  void require_utf8(YAML::Node& scalar) const {
    const std::string_view text = scalar.Scalar();
    std::string repaired;
    std::size_t start = 0;
    while (const auto length = first_invalid_utf8(text.substr(start))) {
      // yaml-cpp gives the escapes "\_" and "\N" as one byte each, and not as UTF-8.
      const char byte = text[start + *length];
      if (!is_utf8_ || (byte != '\xa0' && byte != '\x85'))
        throw yaml_error(file_, scalar, "the text is not UTF-8; save the file as UTF-8");
      repaired.append(text.substr(start, *length)).append({'\xc2', byte});
      start += *length + 1;
    }
    if (start > 0) scalar = repaired.append(text.substr(start));
  }

  static bool is_merge(const YAML::Node& key) { return key.Scalar() == "<<" && key.Tag() != "!"; }

  void append_merged(const YAML::Node& map, Entries& entries) const {
    if (!map.IsMap()) throw yaml_error(file_, map, "the merge key << takes a map, or a list of maps");
    for (const auto& entry : map) entries.emplace_back(entry.first, entry.second);
  }

  // yaml-cpp neither merges nor drops a repeated key. Entries are listed so that the last of each key wins.
  void merge_keys(YAML::Node& map) const {
    Entries entries;
    bool has_merge = false;
    for (const auto& entry : map) {
      if (!is_merge(entry.first)) continue;
      has_merge = true;
      if (!entry.second.IsSequence()) append_merged(entry.second, entries);
      for (std::size_t index = entry.second.IsSequence() ? entry.second.size() : 0; index > 0; --index)
        append_merged(entry.second[index - 1], entries);
    }
    for (const auto& entry : map)
      if (!is_merge(entry.first)) entries.emplace_back(entry.first, entry.second);

    std::map<std::string_view, std::size_t> last;
    for (std::size_t index = 0; const auto& [key, value] : entries) last[key.Scalar()] = index++;
    if (!has_merge && last.size() == entries.size()) return;
    // Emptied first: a new map that was filled before it joined the document would copy the list of all its nodes.
    map = YAML::Node{YAML::NodeType::Map};
    for (std::size_t index = 0; const auto& [key, value] : entries)
      if (last[key.Scalar()] == index++ || !key.IsScalar()) map.force_insert(key, value);
  }

  std::string_view file_;
  bool is_utf8_;
  std::int64_t bytes_left_;
};

}  // namespace

YAML::Node load_yaml(const std::string& text, std::string_view file) {
  // yaml-cpp takes half a kilobyte for a node, so the characters that may start one are counted first.
  const auto starts_item = [](char letter) { return std::string_view{"[{,\n"}.find(letter) != std::string_view::npos; };
  if (std::ranges::count_if(text, starts_item) > max_yaml_items)
    throw error_at(
        file, YAML::Mark::null_mark(),
        fmt::format("the YAML has more than {} lines, commas and brackets, which is the limit", max_yaml_items));
  try {
    const YAML::Node root = YAML::Load(text);
    YamlResolver{text, file}.resolve(root, 0);
    return root;
  } catch (const YAML::Exception& error) {
    const bool is_too_deep = error.msg == YAML::ErrorMsg::BAD_FILE;  // What yaml-cpp's own limit on depth says.
    throw error_at(file, error.mark, is_too_deep ? too_deep_message() : "the file is not valid YAML: " + error.msg);
  }
}

InputError yaml_error(std::string_view file, const YAML::Node& node, std::string message) {
  return error_at(file, node.Mark(), std::move(message));
}

}  // namespace augmill
