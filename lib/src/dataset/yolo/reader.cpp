// YOLO: a text file for each image, with a row for each object.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/formats.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "dataset/yolo/rows.hpp"
#include "dataset/yolo/source.hpp"
#include "util/hash.hpp"

namespace augmill {
namespace {

class YoloReader final : public Reader {
 public:
  YoloReader(std::shared_ptr<const YoloSource> source, const Reading& reading)
      : source_(std::move(source)),
        categories_(reading.dataset.info.categories),
        stored_frame_(reading.input.labels_in_stored_frame),
        requires_names_(reading.options.requires_class_names) {
    const YoloConfig& config = source_->config;
    settings_ = hash_of(fmt::format("{} {} {} {}", config.task, config.keypoints, config.keypoint_fields,
                                    fmt::join(config.flip_index, " ")));
    for (const auto& [id, into] : config.merged_ids) settings_ = hash_of(fmt::format("{} {}", id, into), settings_);
  }

  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const override {
    const File file = sample.object_file()->file;
    const std::string text = file ? file.text(max_label_file_bytes) : "";
    Annotations annotations = parse_yolo_rows(text, file ? file.name() : "", frame_of(image, stored_frame_),
                                              source_->config, categories_, requires_names_);
    annotations.hash = hash_of(text, settings_);
    return annotations;
  }

  [[nodiscard]] std::unique_ptr<Writer> same_layout_writer(const WriteRequest& request) const override {
    return make_yolo_mirror(request);
  }

 private:
  std::shared_ptr<const YoloSource> source_;
  Categories categories_;
  bool stored_frame_, requires_names_;
  std::uint64_t settings_ = 0;
};

bool detect_yolo(const Evidence& evidence) {
  const std::string_view text = trimmed(evidence.head);
  const std::vector<std::string_view> words = split_words(text.substr(0, text.find_first_of("\r\n")));
  const auto is_number = [](std::string_view word) { return parse_number(word).has_value(); };
  // Rows in pixels, such as "10 20 50 60 3", are some other format's.
  const auto is_fraction = [](std::string_view word) { return std::abs(parse_number(word).value_or(0)) < 2; };
  return words.size() >= 5 && std::ranges::all_of(words, is_number) &&
         std::ranges::all_of(std::span{words}.subspan(1, 4), is_fraction);
}

// Ultralytics looks under labels/ for an image under images/, and otherwise beside the image.
void place_rows(std::span<Sample> samples, bool has_yaml, bool is_written) {
  for (Sample& sample : samples) {
    LabelFile& rows = sample.label_files.back();
    const auto labels = with_folder(sample.output, "images", "labels");
    if (('/' + sample.output).find("/images/") != std::string::npos)
      rows.output_folder = folder_prefix(labels.value_or(""));
    else if (has_yaml)
      rows.output_folder = folder_prefix(sample.output);
    if (!is_written) rows.output_extension = {};
  }
}

// Where the folders give the splits, the data.yaml of OUTPUT names those folders.
std::vector<YoloSplit> splits_of_folders(std::span<const Sample> samples) {
  std::map<Split, std::set<std::string>> folders;
  for (const Sample& sample : samples)
    folders[sample.split].insert(sample.layout_length == 0 ? "." : sample.name.substr(0, sample.layout_length - 1));
  std::vector<YoloSplit> splits;
  splits.reserve(folders.size());
  for (const auto& [split, names] : folders)
    splits.push_back({std::string{name_of(split)}, {names.begin(), names.end()}});
  return splits;
}

YoloSource read_source(Reading& reading) {
  YoloSource source;
  const std::optional<DataYaml> above = reading.data_yaml ? std::nullopt : find_names_in_yaml(reading);
  const DataYaml* yaml = above ? &*above : reading.data_yaml.get();
  if (yaml == nullptr) {
    read_darknet_files(reading, source);
    return source;
  }
  source.yaml = yaml->text;
  source.config = yaml->config;
  source.splits = yaml->splits.empty() ? splits_of_folders(reading.dataset.samples) : apply_yaml_splits(reading, *yaml);
  // Splits that the folders do not show cannot be mirrored into a data.yaml.
  std::set<std::string> entries;
  for (const YoloSplit& split : source.splits)
    for (const std::string& entry : split.entries)
      if (yaml->splits.empty() && (!entries.insert(entry).second || (entry == "." && source.splits.size() > 1)))
        reading.dataset.info.keeps_layout = false;
  if (!source.config.masks_dir.empty() && !reading.input.masks.empty()) {
    source.changes_config = source.config.masks_dir != "masks";
    source.config.masks_dir = "masks";
  }
  return source;
}

void open_yolo(Reading& reading, std::span<const File> /*indexes*/) {
  Dataset& dataset = reading.dataset;
  DatasetInfo& info = dataset.info;
  YoloSource source = read_source(reading);
  YoloConfig& config = source.config;
  const DatasetFormat* asked = reading.format_asked();
  if (asked == &yolo_obb_format) config.task = "obb";
  if (asked == &yolo_seg_format) config.task = "segment";
  if (asked == &yolo_pose_format && config.keypoints == 0)
    throw UsageError{"--labels yolo-pose needs a data.yaml with kpt_shape, which says how many keypoints a row has"};
  const bool states_task = !config.task.empty();
  if (config.keypoints == 0 && config.task != "obb" && config.task != "segment")
    if (std::string task = infer_yolo_task(reading, !states_task); !states_task) config.task = std::move(task);
  if (config.task == "obb" && !states_task)
    dataset.notices.emplace_back(
        "the rows are rectangles, so they are read as oriented boxes; to read them as polygons, give --labels "
        "yolo-seg");
  // Beside masks, the ids are also the masks' values.
  source.changes_names = clean_yolo_names(config, info.kind != LabelKind::masks && config.masks_dir.empty());
  source.changes_names |= info.kind != LabelKind::masks && !config.names.empty() &&
                          config.names.rbegin()->first >= std::ssize(config.names);

  // Ultralytics' semantic and depth sets have no rows at all.
  const bool has_rows = std::ranges::any_of(
      dataset.samples, [](const Sample& sample) { return static_cast<bool>(sample.label_files.back().file); });
  place_rows(dataset.samples, !source.yaml.empty(), has_rows);
  info.format = config.task == "obb" ? yolo_obb_format.name : yolo_format.name;
  if (info.kind != LabelKind::masks) info.kind = LabelKind::objects;
  info.channels = config.channels;
  info.lists_categories = !config.names.empty();
  for (const auto& [id, name] : config.names) info.categories.add(yolo_category(id, config));
  if (config.names.empty() && config.keypoints > 0) info.categories.add(yolo_category(0, config));

  const auto shared = std::make_shared<const YoloSource>(std::move(source));
  info.native = shared;
  dataset.reader = std::make_unique<YoloReader>(shared, reading);
}

constexpr DatasetFormat yolo_variant(std::string_view name, bool (*detect)(const Evidence&) = nullptr) {
  return {.name = name,
          .title = "YOLO labels",
          .extensions = ".txt",
          .detect = detect,
          .open = open_yolo,
          .make_writer = make_yolo_writer,
          .needs_objects = true,
          .ids_are_indices = true};
}

}  // namespace

const DatasetFormat yolo_format = yolo_variant("yolo", detect_yolo);
const DatasetFormat yolo_seg_format = yolo_variant("yolo-seg");
const DatasetFormat yolo_obb_format = yolo_variant("yolo-obb");
const DatasetFormat yolo_pose_format = yolo_variant("yolo-pose");

}  // namespace augmill
