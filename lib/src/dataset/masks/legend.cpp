#include "dataset/masks/legend.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "annotation/raster.hpp"
#include "augmill/error.hpp"
#include "dataset/csv/table.hpp"
#include "dataset/indexes.hpp"
#include "dataset/masks/mask_file.hpp"
#include "dataset/names.hpp"
#include "dataset/probe.hpp"
#include "dataset/text.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// As the first line, it names no value of a mask: LabelMe gives it -1.
constexpr std::string_view ignored_class = "__ignore__";

class LegendWriter final : public Writer {
 public:
  explicit LegendWriter(std::map<std::string, std::string> texts) : texts_(std::move(texts)) {}

  [[nodiscard]] std::vector<std::string> index_paths(std::span<const Sample> /*samples*/) const override {
    std::vector<std::string> paths;
    paths.reserve(texts_.size());
    for (const auto& [path, text] : texts_) paths.push_back(path);
    return paths;
  }
  void write_indexes(std::span<const Sample> /*samples*/, const CompletedOutputs& /*outputs*/,
                     const WriteFile& write) const override {
    for (const auto& [path, text] : texts_) write_text(write, path, text);
  }

 private:
  std::map<std::string, std::string> texts_;
};

class LegendReader final : public Reader {
 public:
  explicit LegendReader(LegendWriter writer) : writer_(std::move(writer)) {}
  [[nodiscard]] std::unique_ptr<Writer> mirror(const WriteRequest& /*request*/) const override {
    return std::make_unique<LegendWriter>(writer_);
  }

 private:
  LegendWriter writer_;
};

// A mask of colours has no use for the names, so it contradicts none.
bool may_hold(const Sidecar& sidecar, std::uint64_t value) try {
  if (!sidecar.is_class_mask()) return false;
  const Mask mask = read_mask(sidecar);
  for (std::int64_t pixel = 0; pixel < mask.size.area(); ++pixel)
    if (mask.channels >= 3 || value_at(mask, pixel) == value) return true;
  return false;
} catch (const InputError&) {
  return false;  // It fails by name with its image.
}

bool is_numbered(std::string_view line) {
  const std::size_t end = line.find_first_not_of("0123456789");
  return end > 0 && end != std::string_view::npos && (line.substr(end) == ":" || line.substr(end).starts_with(": "));
}

void leave_unnamed(DatasetInfo& info, std::string_view file_name, std::string_view why) {
  info.mask_names.clear();
  info.mask_colors.clear();
  info.legend_warning = fmt::format("{}: {}, so the values of masks go by their numbers", file_name, why);
}

// Of a line such as "cat:128,0,0::".
std::optional<std::uint64_t> color_in(std::string_view line) {
  if (line.find(':') == std::string_view::npos) return std::nullopt;
  line.remove_prefix(line.find(':') + 1);
  std::string field{line.substr(0, line.find(':'))};
  std::ranges::replace(field, ',', ' ');
  const std::vector<std::string_view> words = words_of(field);
  if (words.size() != 3) return std::nullopt;
  std::uint64_t color = 0;
  for (const std::string_view word : words) {
    const auto level = parse_number(word);
    if (!level || *level < 0 || *level > 255 || *level != std::floor(*level)) return std::nullopt;
    color = color << 8 | static_cast<std::uint64_t>(*level);
  }
  return color;
}

// As CVAT does, this gives the value 0 to the black class, or else to the one called background, wherever it stands.
void parse_labelmap(std::vector<std::string_view> lines, std::string_view file_name, DatasetInfo& info) {
  const auto name_in = [](std::string_view line) { return line.substr(0, line.find(':')); };
  std::erase_if(lines, [](std::string_view line) { return line.starts_with('#'); });
  if (lines.empty()) return;
  auto first = std::ranges::find_if(lines, [](std::string_view line) { return color_in(line) == 0U; });
  if (first == lines.end()) first = std::ranges::find(lines, "background", name_in);
  if (first != lines.end())
    std::rotate(lines.begin(), first, first + 1);
  else if (!is_background(name_in(lines.front())))
    lines.insert(lines.begin(), "background");

  info.mask_names.clear();
  info.mask_colors.clear();
  info.legend_warning.clear();
  std::vector<std::uint64_t> repeated;
  for (const std::string_view line : lines) {
    const auto color = color_in(line);
    if (color && !info.mask_colors.emplace(*color, info.mask_names.size()).second) repeated.push_back(*color);
    check_class_name(info.mask_names.emplace_back(name_in(line)), file_name);
  }
  for (const std::uint64_t color : repeated) info.mask_colors.erase(color);
}

// Roboflow puts a table of "Pixel Value, Class" in the folder of each split.
void read_roboflow_legends(Dataset& dataset, const std::filesystem::path& root) {
  std::map<std::string, std::string> texts;
  for (const char* name : {"_classes.csv", "train/_classes.csv", "valid/_classes.csv", "test/_classes.csv"}) {
    if (!lowered(beginning_of(root / name)).starts_with("pixel value")) continue;
    const Bytes bytes = read_named(root / name, name, max_config_bytes);
    const std::string text = to_utf8(texts[name] = {bytes.begin(), bytes.end()});
    dataset.files.push_back(root / name);
    std::string lines;
    for (const std::vector<CsvRow> rows = skim_csv(text); const CsvRow& row : std::span{rows}.subspan(1))
      lines += fmt::format("{}: {}\n", row[0], row[1]);
    const std::vector<std::string> before = dataset.info.mask_names;
    parse_legend(lines, name, dataset.info);
    if (texts.size() > 1 && dataset.info.mask_names != before)
      leave_unnamed(dataset.info, name, "is not the same as in the other splits");
  }
  if (!texts.empty()) dataset.reader = std::make_unique<LegendReader>(LegendWriter{std::move(texts)});
}

}  // namespace

bool is_background(std::string_view name) {
  constexpr std::array others{"bg", "unlabeled", "unlabelled", "void"};
  const std::string word = lowered(name);
  return word.find("background") != std::string::npos || std::ranges::count(others, word) > 0;
}

void parse_legend(std::string_view text, std::string_view file_name, DatasetInfo& info) {
  if (first_invalid_utf8(text)) return;  // The file is carried as it is, and the values stand for the names.
  std::vector<std::string_view> lines = lines_of(text);
  std::erase(lines, "");
  if (file_name.ends_with("labelmap.txt")) {
    parse_labelmap(std::move(lines), file_name, info);
    return;
  }
  std::vector<std::string> names{lines.begin(), lines.end()};
  if (!names.empty() && names.front() == ignored_class) names.erase(names.begin());
  for (const std::string& one : names) check_class_name(one, file_name);
  if (names.empty()) return;

  const bool has_numbers = is_numbered(names.front());
  const bool starts_from_0 = has_numbers ? names.front().starts_with('0') : is_background(names.front());
  // A single name can only be the foreground.
  const bool is_settled = has_numbers || starts_from_0 || names.size() == 1;
  if (!starts_from_0) names.insert(names.begin(), "background");
  for (std::size_t value = 0; has_numbers && value < names.size(); ++value) {
    std::string& name = names[value];
    if (!is_numbered(name)) continue;
    const std::size_t colon = name.find(':');
    if (parse_number(name.substr(0, colon)) != static_cast<double>(value)) {
      leave_unnamed(info, file_name, fmt::format(R"("{}" stands where the value {} belongs)", name, value));
      return;
    }
    name = std::string{trimmed(std::string_view{name}.substr(colon + 1))};
  }
  info.mask_names = std::move(names);
  info.mask_colors.clear();
  info.legend_warning = is_settled
                            ? ""
                            : fmt::format(
                                  "{0}: does not start with the background, so \"{1}\" is taken for the value 1\n"
                                  "  write its first line as \"0: {1}\" or as \"1: {1}\"",
                                  file_name, info.mask_names[1]);
}

std::string legend_text(const DatasetInfo& info) {
  std::vector<std::string> names = info.mask_names;
  if (!names.empty() && !info.legend_warning.empty()) {
    names.erase(names.begin());
    if (!names.empty() && names.front() == ignored_class) names.emplace(names.begin(), ignored_class);
    return name_lines(names);
  }
  const auto is_blank = [](const std::string& name) { return trimmed(name).empty(); };
  if (!names.empty() &&
      (!is_background(names.front()) || is_numbered(names.front()) || std::ranges::any_of(names, is_blank)))
    for (int value = 0; std::string & name : names) name = fmt::format("{}: {}", value++, name);
  return name_lines(names);
}

std::string labelmap_text(const DatasetInfo& info) {
  std::vector<std::string> colors(info.mask_names.size());
  colors.front() = "0,0,0";
  for (const auto& [color, value] : info.mask_colors)
    colors[value] = fmt::format("{},{},{}", color >> 16, color >> 8 & 0xff, color & 0xff);
  std::string text;
  for (std::size_t value = 0; value < colors.size(); ++value)
    text += fmt::format("{}:{}::\n", info.mask_names[value], colors[value]);
  return text;
}

void confirm_legend(Dataset& dataset) {
  const DatasetInfo& info = dataset.info;
  if (info.legend_warning.empty() || !info.has_masks) return;
  const std::uint64_t last = info.mask_names.size() - 1;
  const auto has_last = [&](const Sample& sample) {
    return std::ranges::any_of(sample.sidecars, [&](const Sidecar& sidecar) { return may_hold(sidecar, last); });
  };
  if (!info.mask_names.empty() && std::ranges::none_of(dataset.samples, has_last))
    throw UsageError{
        fmt::format("no mask has the value {}, which \"{}\" would have; the classes may count from 0\n  {}", last,
                    info.mask_names.back(), info.legend_warning)};
  dataset.warnings.push_back(info.legend_warning);
}

void read_legend(Dataset& dataset, std::initializer_list<std::filesystem::path> folders) {
  for (const std::filesystem::path& folder : folders)
    for (const char* name : {"classes.txt", "labelmap.txt", "class_names.txt"}) {
      if (!is_there(folder / name)) continue;
      dataset.files.push_back(folder / name);
      std::string text = read_text(folder / name, name, max_config_bytes);
      parse_legend(text, name, dataset.info);
      dataset.reader = std::make_unique<LegendReader>(LegendWriter{{{name, std::move(text)}}});
      return;
    }
  read_roboflow_legends(dataset, *folders.begin());
}

void read_legend_beside_objects(Dataset& dataset, const std::filesystem::path& root) {
  const std::filesystem::path file = root / legend_beside_objects;
  if (!is_there(file)) return;
  dataset.files.push_back(file);
  const std::string& text = dataset.carried[legend_beside_objects] =
      read_text(file, legend_beside_objects, max_config_bytes);
  parse_legend(text, legend_beside_objects, dataset.info);
}

}  // namespace augmill
