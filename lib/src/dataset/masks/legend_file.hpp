#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/mask_legend.hpp"

// Files that list the classes of masks: lines of text, tables, JSON and YAML.

namespace augmill {

// One class, with as much as the file states.
struct LegendEntry {
  std::string name;
  std::optional<int> value;
  std::optional<MaskValue> color;
};

struct LegendFile {
  std::string name;
  std::vector<LegendEntry> entries;
  bool is_data_yaml = false;
  std::map<int, int> label_mapping;  // From the values of masks to those of the entries, or to 255 for void.
};

// It has no entries if the text lists no classes. Throws InputError, with the file and line.
LegendFile parse_legend(const std::string& text, std::string_view file_name);

// The label_mapping of a data.yaml. Throws InputError.
std::map<int, int> parse_label_mapping(const std::string& text, std::string_view file_name);

// A file that reads back as the same classes. One with colours is in the form of CVAT's labelmap.txt.
struct LegendText {
  std::string text;
  bool is_labelmap = false;
};
LegendText format_legend(const MaskLegend& legend);

}  // namespace augmill
