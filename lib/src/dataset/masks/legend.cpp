#include "dataset/masks/legend.hpp"

#include "dataset/indexes.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

class LegendWriter final : public Writer {
 public:
  LegendWriter(std::string path, std::string text) : path_(std::move(path)), text_(std::move(text)) {}

  [[nodiscard]] std::vector<std::string> index_paths(std::span<const Sample> /*samples*/) const override {
    return {path_};
  }
  void write_indexes(std::span<const Sample> /*samples*/, const CompletedOutputs& /*outputs*/,
                     const WriteFile& write) const override {
    write_text(write, path_, text_);
  }

 private:
  std::string path_, text_;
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

}  // namespace

std::vector<std::string> parse_legend(std::string_view text, std::string_view file_name) {
  if (first_invalid_utf8(text)) return {};  // The file is carried as it is, and the values stand for the names.
  const bool has_colors = file_name.ends_with("labelmap.txt");
  std::vector<std::string> names;
  for (const std::string_view line : lines_of(text))
    if (!line.empty() && !(has_colors && line.starts_with('#')) && line != "__ignore__")
      names.emplace_back(has_colors ? line.substr(0, line.find(':')) : line);
  for (const std::string& one : names) check_class_name(one, file_name);
  if (!names.empty() && lowered(names.front()).find("background") == std::string::npos)
    names.insert(names.begin(), "background");
  return names;
}

void read_legend(Dataset& dataset, std::initializer_list<std::filesystem::path> folders) {
  for (const std::filesystem::path& folder : folders)
    for (const char* name : {"classes.txt", "labelmap.txt", "class_names.txt"}) {
      if (!is_there(folder / name)) continue;
      dataset.files.push_back(folder / name);
      std::string text = read_text(folder / name, name, max_config_bytes);
      dataset.info.mask_names = parse_legend(text, name);
      dataset.reader = std::make_unique<LegendReader>(LegendWriter{name, std::move(text)});
      return;
    }
}

void read_legend_beside_objects(Dataset& dataset, const std::filesystem::path& root) {
  const std::filesystem::path file = root / legend_beside_objects;
  if (!is_there(file)) return;
  dataset.files.push_back(file);
  const std::string& text = dataset.carried[legend_beside_objects] =
      read_text(file, legend_beside_objects, max_config_bytes);
  dataset.info.mask_names = parse_legend(text, legend_beside_objects);
}

}  // namespace augmill
