#include "dataset/yolo/config.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "annotation/category.hpp"
#include "augmill/error.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "util/unicode.hpp"
#include "util/yaml.hpp"

namespace augmill {
namespace {

constexpr std::int64_t most_classes = 1'000'000;  // Each gap in the ids gets a name.

bool is_given(const YAML::Node& node) { return node && !node.IsNull(); }

// parse_yolo_config adds the file's name.
InputError misread(const YAML::Node& node, std::string message) { return yaml_error("", node, std::move(message)); }

int whole_number(const YAML::Node& node, std::string_view key) {
  const auto value = node.IsScalar() ? parse_number(node.Scalar()) : std::nullopt;
  if (!value || *value < 0 || *value > 1e9 || *value != std::floor(*value))
    throw misread(node, fmt::format("{} takes whole numbers, 0 or more", key));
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
  const std::string lower = to_lower(key), name = lower == "validation" || lower == "valid" ? "val" : lower;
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
  if (is_given(names) && names.IsScalar())
    throw misread(names, "names must be a list, such as [cat, dog], or a map, such as {0: cat, 1: dog}");
  if (is_given(names)) {
    for (const auto& entry : names) {
      const std::int64_t id = names.IsMap() ? whole_number(entry.first, "names") : std::ssize(config.names);
      const YAML::Node name = names.IsMap() ? entry.second : static_cast<const YAML::Node&>(entry);
      if (id > most_classes)
        throw misread(names, fmt::format("names has the id {}, and the limit is {}", id, most_classes));
      std::ignore = read_class_name(name.Scalar(), "", 1 + (names.IsMap() ? entry.first : name).Mark().line);
      config.names[id] = name.Scalar();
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

  const YAML::Node lists = root["kpt_names"];
  if (!is_given(lists) || !lists.IsMap()) return;
  for (const auto& entry : lists) {
    if (!entry.second.IsSequence() || static_cast<int>(entry.second.size()) != config.keypoints)
      throw misread(entry.first,
                    fmt::format("kpt_names must list {} names for each class, as kpt_shape says", shape[0]));
    const auto named =
        std::ranges::find(config.names, entry.first.Scalar(), [](const auto& one) { return one.second; });
    const bool is_name = named != config.names.end() && !parse_number(entry.first.Scalar());
    auto& names = config.keypoint_names[is_name ? named->first : whole_number(entry.first, "kpt_names")];
    for (const auto& name : entry.second) names.push_back(name.Scalar());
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
    emit_text(node.Scalar(), node.Tag() != "?", out);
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
  if (!labels.masks_dir.empty()) out << "masks_dir" << labels.masks_dir;
  const std::vector<std::string> names = names_without_gaps(labels);
  out << "nc" << names.size() << "names" << YAML::BeginMap;
  for (std::size_t id = 0; id < names.size(); ++id) emit_text(names[id], true, out << id);
  out << YAML::EndMap;
  if (labels.keypoints > 0) out << "kpt_shape" << YAML::Flow << std::vector{labels.keypoints, labels.keypoint_fields};
  if (!labels.flip_index.empty()) out << "flip_idx" << YAML::Flow << labels.flip_index;
  if (labels.keypoints == 0 || labels.keypoint_names.empty()) return;
  out << "kpt_names" << YAML::BeginMap;
  for (const auto& [id, points] : labels.keypoint_names) {
    out << id << YAML::Flow << YAML::BeginSeq;
    for (const std::string& point : points) emit_text(point, true, out);
    out << YAML::EndSeq;
  }
  out << YAML::EndMap;
}

}  // namespace

std::int64_t YoloConfig::class_id(std::int64_t in_rows) const {
  const auto merged = merged_ids.find(in_rows);
  const std::int64_t id = merged == merged_ids.end() ? in_rows : merged->second;
  return id - std::distance(merged_ids.begin(), merged_ids.lower_bound(id));
}

// Two classes with the very same name are meant to be two, as ImageNet's cranes are.
bool clean_yolo_names(YoloConfig& config, bool may_merge) {
  const auto spellings = std::exchange(config.names, {});
  auto keypoint_names = std::exchange(config.keypoint_names, {});
  std::map<std::string, std::int64_t> first_ids;
  for (const auto& [id, spelling] : spellings) {
    const auto& [name, first] = *first_ids.emplace(clean_class_name(spelling), id).first;
    if (may_merge && spellings.at(first) != spelling) {
      config.merged_ids[id] = first;
      continue;
    }
    const std::int64_t new_id = id - std::ssize(config.merged_ids);
    config.names[new_id] = name;
    if (keypoint_names.contains(id)) config.keypoint_names[new_id] = std::move(keypoint_names[id]);
  }
  return config.names != spellings;
}

std::vector<std::string> names_without_gaps(const YoloConfig& config) {
  std::vector<std::string> names;
  for (const auto& [id, name] : config.names) {
    while (std::ssize(names) < id) names.push_back(fmt::format("unused_{}", names.size()));
    names.push_back(name);
  }
  return names;
}

YoloConfig parse_yolo_config(const std::string& text, std::string_view origin) try {
  const YAML::Node root = load_yaml(text, origin);
  if (!root.IsMap()) throw InputError{"the file is not a data.yaml: it has no keys, such as train"};
  YoloConfig config{.splits = read_splits(root)};
  if (root["path"]) config.path = root["path"].Scalar();
  if (root["task"]) config.task = to_lower(root["task"].Scalar());
  if (is_given(root["masks_dir"])) config.masks_dir = root["masks_dir"].Scalar();
  if (is_given(root["channels"])) config.channels = whole_number(root["channels"], "channels");
  read_names(root, config);
  read_keypoints(root, config);
  return config;
} catch (const InputError& error) {
  throw InputError{error.about(origin)};
}

bool is_yolo_config(const std::string& text) try {
  const YAML::Node root = load_yaml(text, "");
  // NOLINTNEXTLINE(modernize-use-ranges): yaml-cpp's iterators fall short of the concepts.
  return root.IsMap() && std::any_of(root.begin(), root.end(), [](const auto& member) {
           const YAML::Node& value = member.second;
           return (member.first.Scalar() == "names" && (value.IsMap() || value.IsSequence())) ||
                  (to_lower(member.first.Scalar()) == "train" &&
                   (value.IsSequence() || (value.IsScalar() && !parse_number(value.Scalar()) &&
                                           !is_listed(to_lower(value.Scalar()), "true false"))));
         });
} catch (const InputError&) {
  return text.find("names") != std::string::npos;  // So that reading it says what is wrong.
}

// Without `path`, Ultralytics starts from the file's folder; with ".", it would start from the working directory.
std::string rewrite_yolo_config(const std::string& text, std::span<const YoloSplit> splits, const YoloConfig& labels,
                                bool keeps_names) {
  constexpr std::array of_labels{"masks_dir", "nc", "names", "kpt_shape", "kpt_names", "flip_idx", "download"};
  const YAML::Node root = load_yaml(text, "");
  YAML::Emitter out;
  out << YAML::BeginMap;
  for (const YoloSplit& split : splits) emit(split, out);
  if (std::ranges::find(splits, "val", &YoloSplit::key) == splits.end()) out << "val" << YAML::Null;  // It is required.
  if (!labels.task.empty()) out << "task" << labels.task;
  if (!keeps_names) emit_labels(labels, out);
  for (const auto& entry : root) {
    if (!keeps_names && std::ranges::count(of_labels, entry.first.Scalar()) > 0) continue;
    if (is_listed(entry.first.Scalar(), "path task") || !split_of(root, entry.first.Scalar()).empty()) continue;
    if (!labels.keeps_label_mapping && entry.first.Scalar() == "label_mapping") continue;
    emit(entry.first, out);
    emit(entry.second, out);
  }
  out << YAML::EndMap;
  return std::string{out.c_str()} + '\n';
}

}  // namespace augmill
