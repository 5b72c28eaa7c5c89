#include "dataset/yolo/find_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "dataset/names.hpp"
#include "dataset/probe.hpp"
#include "dataset/text.hpp"
#include "dataset/yolo/config.hpp"
#include "dataset/yolo/format.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

// A text file beside an image may as well be its caption.
bool holds_yolo_rows(const std::filesystem::path& file) {
  const std::string text = beginning_of(file);
  const auto lines = lines_of(trimmed(text));
  const auto words = lines.empty() ? lines : words_of(lines.front());
  return words.size() >= 5 &&
         std::ranges::all_of(words, [](std::string_view word) { return parse_number(word).has_value(); });
}

}  // namespace

std::vector<PairedFile> row_file_candidates(const Sample& sample) {
  const std::string file = fmt::format("{}.txt", without_extension(spelled_out(sample.file).native()));
  const std::string name = fmt::format("{}.txt", without_extension(sample.name));
  std::vector<PairedFile> candidates;
  const auto add_under_labels = [&](std::string_view folder) {
    if (auto moved = with_folder(file, folder, "labels"))
      candidates.push_back({std::move(*moved), with_folder(name, folder, "labels").value_or(name)});
  };
  add_under_labels("images");
  candidates.push_back({file, name});
  add_under_labels("JPEGImages");
  return candidates;
}

std::vector<std::filesystem::path> yolo_configs_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files = files_in(folder, {".yaml", ".yml"});
  std::erase_if(files, [](const auto& file) { return !is_yolo_config(beginning_of(file)); });
  return std::ranges::count(files, folder / "data.yaml") > 0 ? std::vector{folder / "data.yaml"} : files;
}

bool is_yolo_index(const std::filesystem::path& path) {
  return is_yaml(path) || (has_extension(path.native(), ".data") && !is_folder(path));
}

std::optional<Detection> detect_yolo(const Input& input, const Listing& listing) {
  if (const auto configs = yolo_configs_in(input.path); !configs.empty()) {
    Detection detection = detected(input, "yolo", configs.front().filename());
    detection.hint = shell_word(configs.front().native()) + " as INPUT";
    return detection;
  }
  std::string evidence;
  const auto has_rows = [&](const std::string& image) {
    const Sample sample = is_folder(input.path) ? sample_at(input.path.native(), image) : Sample{image, input.path};
    return std::ranges::any_of(row_file_candidates(sample), [&](const PairedFile& rows) {
      evidence = rows.name;
      return holds_yolo_rows(rows.file);
    });
  };
  if (is_folder(input.path) ? probe(listing.images, "", has_rows).has_value() : has_rows(input.path.filename()))
    return detected(input, "yolo", evidence);
  const auto rows = probe(listing.others, ".txt", [&](const std::string& name) {
    return (with_folder(name, "labels", "") || name.find("obj_") != std::string::npos) &&
           holds_yolo_rows(input.path / name);
  });
  return rows ? std::optional{detected(input, "yolo", *rows)} : std::nullopt;
}

}  // namespace augmill
