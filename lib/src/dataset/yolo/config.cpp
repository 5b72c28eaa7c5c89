#include "dataset/yolo/config.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "annotation/category.hpp"
#include "augmill/error.hpp"
#include "dataset/text.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

constexpr const char* too_deep = "is nested too deeply: the limit is 32 levels";

bool is_given(const YAML::Node& node) { return node && !node.IsNull(); }

YAML::Exception misread(const YAML::Node& node, const std::string& message) { return {node.Mark(), message}; }

using Entries = std::vector<std::pair<YAML::Node, YAML::Node>>;

// Those that a "<<" merges in come first, so that a later entry wins, as in PyYAML. yaml-cpp does not merge.
void gather_entries(const YAML::Node& map, Entries& entries) {
  const auto is_merge = [](const YAML::Node& key) { return key.Scalar() == "<<" && key.Tag() != "!"; };
  if (!map.IsMap()) throw misread(map, "<< takes a map, or a list of maps");
  for (const auto& entry : map) {
    if (!is_merge(entry.first)) continue;
    if (!entry.second.IsSequence()) gather_entries(entry.second, entries);
    for (std::size_t index = entry.second.IsSequence() ? entry.second.size() : 0; index > 0; --index)
      gather_entries(entry.second[index - 1], entries);
  }
  for (const auto& entry : map)
    if (!is_merge(entry.first)) entries.emplace_back(entry.first, entry.second);
}

// The map that Ultralytics would read: with its merges made, and of a repeated key the last.
YAML::Node resolved_map(const YAML::Node& map) {
  Entries entries;
  gather_entries(map, entries);
  std::map<std::string, std::size_t> last;
  for (std::size_t index = 0; const auto& [key, value] : entries) last[key.Scalar()] = index++;
  YAML::Node resolved{YAML::NodeType::Map};
  for (std::size_t index = 0; const auto& [key, value] : entries)
    if (last[key.Scalar()] == index++ || !key.IsScalar()) resolved.force_insert(key, value);
  return resolved;
}

// yaml-cpp gives the escapes "\_" and "\N" as one byte each, and not as UTF-8.
std::string text_of(const YAML::Node& scalar) {
  std::string text = scalar.Scalar();
  while (const auto at = first_invalid_utf8(text)) {
    if (text[*at] != '\xa0' && text[*at] != '\x85') break;
    text.insert(*at, "\xc2");
  }
  return text;
}

// yaml-cpp would write U+FFFD for their bytes. A comment may be in any encoding, as it is not written again.
void require_utf8(const YAML::Node& node, bool is_document_valid) {
  if (node.IsScalar() && first_invalid_utf8(is_document_valid ? text_of(node) : node.Scalar()))
    throw misread(node, "is not UTF-8; save the file in that encoding");
  for (const auto& child : node) {
    if (node.IsMap()) require_utf8(child.first, is_document_valid);
    require_utf8(node.IsMap() ? child.second : static_cast<const YAML::Node&>(child), is_document_valid);
  }
}

int whole_number(const YAML::Node& node, std::string_view key) {
  const auto value = node.IsScalar() ? parse_number(node.Scalar()) : std::nullopt;
  if (!value || *value < 0 || *value > 1e9 || *value != std::floor(*value))
    throw misread(node, fmt::format("{} takes whole numbers from 0", key));
  return static_cast<int>(*value);
}

std::vector<int> whole_numbers(const YAML::Node& node, std::string_view key) {
  if (!node.IsSequence()) throw misread(node, fmt::format("{} must be a list", key));
  std::vector<int> numbers;
  for (const auto& element : node) numbers.push_back(whole_number(element, key));
  return numbers;
}

// The name that Ultralytics gives the split under a key; empty if the key is not that of a split.
std::string split_of(const YAML::Node& root, const std::string& key) {
  const std::string lower = lowered(key), name = lower == "validation" || lower == "valid" ? "val" : lower;
  if (name != "train" && name != "val" && name != "test" && name != "minival") return "";
  return key != name && is_given(root[name]) ? "" : name;
}

std::vector<YoloSplit> read_splits(const YAML::Node& root) {
  std::vector<YoloSplit> splits;
  for (const auto& member : root) {
    const std::string& key = member.first.Scalar();
    const YAML::Node node = member.second;
    YoloSplit split{split_of(root, key)};
    if (!is_given(node) || split.key.empty()) continue;
    const auto add = [&](const YAML::Node& entry) {
      if (!entry.IsScalar()) throw misread(node, key + " must be a path or a list of paths");
      if (!entry.Scalar().empty()) split.entries.push_back(entry.Scalar());
    };
    if (node.IsSequence()) {
      for (const auto& entry : node) add(entry);
    } else {
      add(node);
    }
    if (!split.entries.empty() && std::ranges::count(splits, split.key, &YoloSplit::key) == 0)
      splits.push_back(std::move(split));
  }
  constexpr std::string_view order = "train val test minival";
  std::ranges::sort(splits, {}, [&](const YoloSplit& split) { return order.find(split.key); });
  return splits;
}

void read_names(const YAML::Node& root, YoloConfig& config) {
  const YAML::Node names = root["names"];
  if (names && (names.IsSequence() || names.IsMap())) {
    for (const auto& entry : names.IsMap() ? resolved_map(names) : names) {
      const std::int64_t id = names.IsMap() ? whole_number(entry.first, "names") : std::ssize(config.names);
      config.names[id] = names.IsMap() ? text_of(entry.second) : text_of(entry);
    }
  }
  if (!is_given(root["nc"]) || config.names.empty()) return;
  const int count = whole_number(root["nc"], "nc");
  if (count != std::ssize(config.names) && count != config.names.rbegin()->first + 1)
    throw misread(root["nc"], fmt::format("nc is {}, but there are {} names", count, config.names.size()));
}

void read_keypoints(const YAML::Node& root, YoloConfig& config) {
  if (!is_given(root["kpt_shape"])) return;
  const std::vector<int> shape = whole_numbers(root["kpt_shape"], "kpt_shape");
  if (shape.size() != 2 || shape[0] == 0 || shape[0] > 100'000 || (shape[1] != 2 && shape[1] != 3))
    throw misread(root["kpt_shape"], "kpt_shape must be [number of keypoints, 2 or 3], with 100000 keypoints at most");
  config.keypoints = shape[0];
  config.keypoint_fields = shape[1];

  if (is_given(root["flip_idx"])) config.flip_index = whole_numbers(root["flip_idx"], "flip_idx");
  if (!config.flip_index.empty() && !is_flip_index(config.flip_index, config.keypoints))
    throw misread(root["flip_idx"],
                  fmt::format("flip_idx must list each of the {} keypoints once, and swap them in pairs", shape[0]));
}

// Aliases are written out, so a small document could make an endless one.
void limit_size(const YAML::Node& node, int depth, std::int64_t& bytes_left) {
  if (depth > 32) throw misread(node, too_deep);
  bytes_left -= 1 + std::ssize(node.Scalar());
  if (bytes_left < 0) throw misread(node, "its aliases repeat it too often: the limit is 8 times its size, or 1 MiB");
  for (const auto& child : node) {
    if (node.IsMap()) limit_size(child.first, depth + 1, bytes_left);
    limit_size(node.IsMap() ? child.second : static_cast<const YAML::Node&>(child), depth + 1, bytes_left);
  }
}

// yaml-cpp takes half a kilobyte for a node, so what may start one is counted first.
YAML::Node load_within_limits(const std::string& text) {
  constexpr int most_items = 250'000;
  const auto starts_item = [](char letter) { return std::string_view{"[{,\n"}.find(letter) != std::string_view::npos; };
  if (std::ranges::count_if(text, starts_item) > most_items)
    throw YAML::Exception{{},
                          fmt::format("has more than {} lines, commas and brackets, which is the limit", most_items)};
  try {
    const YAML::Node root = YAML::Load(text);
    std::int64_t bytes_left = 8 * std::max<std::int64_t>(std::ssize(text), 1 << 17);
    limit_size(root, 0, bytes_left);
    return root.IsMap() ? resolved_map(root) : root;
  } catch (const YAML::ParserException& error) {
    if (error.msg == YAML::ErrorMsg::BAD_FILE) throw YAML::Exception{error.mark, too_deep};  // Its own guard of depth.
    throw;
  }
}

// yaml-cpp leaves DEL as it is, which no YAML reader takes.
void emit_text(const std::string& text, bool is_quoted, YAML::Emitter& out) {
  if (text.find('\x7f') != std::string::npos) out << YAML::EscapeNonAscii;
  if (is_quoted) out << YAML::DoubleQuoted;
  out << text;
}

// yaml-cpp's own output drops quotes, and so would turn a class called "no" or "1" into something else.
void emit(const YAML::Node& node, YAML::Emitter& out) {
  if (node.Style() == YAML::EmitterStyle::Flow) out << YAML::Flow;
  if (node.IsMap()) {
    out << YAML::BeginMap;
    for (const auto& entry : node) {
      emit(entry.first, out);
      emit(entry.second, out);
    }
    out << YAML::EndMap;
  } else if (node.IsSequence()) {
    out << YAML::BeginSeq;
    for (const auto& element : node) emit(element, out);
    out << YAML::EndSeq;
  } else if (node.IsScalar()) {
    emit_text(text_of(node), node.Tag() != "?", out);
  } else {
    out << YAML::Null;
  }
}

void emit(const YoloSplit& split, YAML::Emitter& out) {
  out << split.key;
  if (split.entries.size() > 1) out << YAML::Flow << YAML::BeginSeq;
  for (const std::string& entry : split.entries) {
    if (entry.find('/') == std::string::npos) out << YAML::DoubleQuoted;  // A folder may be called 2017.
    out << entry;
  }
  if (split.entries.size() > 1) out << YAML::EndSeq;
}

void emit_labels(const YoloConfig& labels, YAML::Emitter& out) {
  if (!labels.task.empty()) out << "task" << labels.task;
  if (!labels.masks_dir.empty()) out << "masks_dir" << labels.masks_dir;
  out << "nc" << labels.names.size() << "names" << YAML::BeginMap;
  for (const auto& [id, name] : labels.names) emit_text(name, true, out << id);
  out << YAML::EndMap;
  if (labels.keypoints > 0) out << "kpt_shape" << YAML::Flow << std::vector{labels.keypoints, labels.keypoint_fields};
  if (!labels.flip_index.empty()) out << "flip_idx" << YAML::Flow << labels.flip_index;
}

}  // namespace

YoloConfig parse_yolo_config(const std::string& text, std::string_view origin) {
  try {
    const YAML::Node root = load_within_limits(text);
    if (!root.IsMap()) throw InputError{fmt::format("{}: is not a data.yaml: it has no keys, such as train", origin)};
    require_utf8(root, !first_invalid_utf8(text));
    YoloConfig config{.splits = read_splits(root)};
    if (root["path"]) config.path = root["path"].Scalar();
    if (root["task"]) config.task = root["task"].Scalar();
    if (is_given(root["masks_dir"])) config.masks_dir = root["masks_dir"].Scalar();
    read_names(root, config);
    read_keypoints(root, config);
    return config;
  } catch (const YAML::ParserException& error) {
    throw InputError{fmt::format("{}:{}: is not YAML: {}", origin, error.mark.line + 1, error.msg)};
  } catch (const YAML::Exception& error) {
    throw InputError{fmt::format("{}:{}: {}", origin, error.mark.line + 1, error.msg)};
  }
}

bool is_yolo_config(const std::string& text) try {
  if (lowered(text).find("train:") == std::string::npos) return false;
  const YAML::Node root = load_within_limits(text);
  // NOLINTNEXTLINE(modernize-use-ranges): yaml-cpp's iterators fall short of the concepts.
  return root.IsMap() && (root["names"] || std::any_of(root.begin(), root.end(), [](const auto& member) {
                            return lowered(member.first.Scalar()) == "train" &&
                                   (member.second.IsScalar() || member.second.IsSequence());
                          }));
} catch (const YAML::Exception&) {
  return text.find("names") != std::string::npos;  // So that reading it says what is wrong.
}

// Without `path`, Ultralytics starts from the file's folder; with ".", it would start from the working directory.
std::string rewrite_yolo_config(const std::string& text, std::span<const YoloSplit> splits, const YoloConfig* labels) {
  constexpr std::array of_labels{"task", "masks_dir", "nc", "names", "kpt_shape", "kpt_names", "flip_idx", "download"};
  const YAML::Node root = load_within_limits(text);
  YAML::Emitter out;
  out << YAML::BeginMap;
  for (const YoloSplit& split : splits) emit(split, out);
  if (std::ranges::find(splits, "val", &YoloSplit::key) == splits.end()) out << "val" << YAML::Null;  // It is required.
  if (labels != nullptr) emit_labels(*labels, out);
  for (const auto& entry : root) {
    if (labels != nullptr && std::ranges::count(of_labels, entry.first.Scalar()) > 0) continue;
    if (entry.first.Scalar() == "path" || !split_of(root, entry.first.Scalar()).empty()) continue;
    emit(entry.first, out);
    emit(entry.second, out);
  }
  out << YAML::EndMap;
  return std::string{out.c_str()} + '\n';
}

}  // namespace augmill
