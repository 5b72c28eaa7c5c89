#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/indexes.hpp"
#include "dataset/text.hpp"
#include "dataset/yolo/rows.hpp"
#include "dataset/yolo/source.hpp"

namespace augmill {
namespace {

// An empty one for a dataset of another format.
std::shared_ptr<const YoloSource> yolo_source_of(const DatasetInfo& info) {
  const auto* source = std::any_cast<std::shared_ptr<const YoloSource>>(&info.native);
  return source != nullptr ? *source : std::make_shared<const YoloSource>();
}

// Beside a masks_dir the names are those of the masks' values, so that key goes when the ids change.
YoloConfig with_names(YoloConfig config, const DatasetInfo& info) {
  const auto before = std::exchange(config.names, {});
  config.keypoint_names.clear();
  for (const CategoryRef& category : info.categories.all()) {
    config.names[category->id.value()] = category->name;
    if (!std::ranges::all_of(category->keypoints, &std::string::empty))
      config.keypoint_names[category->id.value()] = category->keypoints;
  }
  const MaskLegend& legend = *info.legend;
  const auto is_value = [&](const auto& entry) { return legend.class_of(entry.first).name == entry.second; };
  const bool names_values = legend.has_names()
                                ? std::ranges::all_of(config.names, is_value)
                                : std::ranges::equal(std::views::keys(config.names), std::views::keys(before));
  config.keeps_label_mapping = info.kind == LabelKind::masks && legend.has_label_mapping;
  if (info.kind != LabelKind::masks && !names_values) config.masks_dir.clear();
  return config;
}

class YoloMirror final : public Writer {
 public:
  explicit YoloMirror(const WriteRequest& request) : source_(yolo_source_of(request.info)) {
    const YoloConfig config = request.changes_classes ? with_names(source_->config, request.info) : source_->config;
    const bool keeps_names = !request.changes_classes && !source_->changes_names;
    if (!source_->splits.empty())
      texts_["data.yaml"] =
          rewrite_yolo_config(source_->yaml, source_->splits, config, keeps_names && !source_->changes_config);
    if (keeps_names) {
      for (const auto* texts : {&source_->name_files, &source_->obj_data, &source_->notes})
        texts_.insert(texts->begin(), texts->end());
      return;
    }
    const std::vector<std::string> names = names_without_gaps(config);
    for (const auto& [path, text] : source_->name_files) texts_[path] = name_lines(names);
    if (texts_.empty()) texts_["classes.txt"] = name_lines(names);  // Nothing else would say what the new ids mean.
    for (const auto& [path, text] : source_->obj_data) texts_[path] = with_class_count(text, names.size());
  }

  [[nodiscard]] std::string format(const OutputImage& /*image*/, Annotations& annotations) const override {
    return format_yolo_rows(annotations, source_->config.keypoint_fields);
  }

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
  std::shared_ptr<const YoloSource> source_;
  std::map<std::string, std::string> texts_;  // Written whole by every shard.
};

// A data.yaml has one skeleton for all its classes.
void take_skeleton(const Categories& categories, YoloConfig& config) {
  CategoryRef first;
  for (const CategoryRef& category : categories.all()) {
    if (category->keypoints.empty()) continue;
    if (!first) first = category;
    if (category->keypoints.size() != first->keypoints.size() || category->flip_index != first->flip_index)
      throw UsageError{Diagnostic{
          .message = fmt::format(R"(--to yolo-pose: "{}" and "{}" have different keypoints, but YOLO has one set of )"
                                 "keypoints for all classes",
                                 first->name, category->name),
          .hint = R"(Choose among them with "classes": {"keep": [...]}.)"}};
  }
  if (!first) throw UsageError{"--to yolo-pose: no class of the input has keypoints"};
  config.keypoints = static_cast<int>(first->keypoints.size());
  config.flip_index = first->flip_index;
}

class YoloWriter final : public Writer {
 public:
  explicit YoloWriter(const WriteRequest& request)
      : source_(yolo_source_of(request.info)),
        config_(with_names(source_->config, request.info)),
        has_rows_(request.info.kind != LabelKind::masks) {
    if (!config_.masks_dir.empty()) config_.masks_dir = "masks";
    if (!request.converts) return;
    const bool is_pose = request.format == yolo_pose_format.name, is_segment = request.format == yolo_seg_format.name,
               is_oriented = request.format == yolo_obb_format.name;
    capacity_ = {.boxes = !is_segment && !is_oriented,
                 .polygons = is_segment,
                 .oriented_boxes = is_oriented,
                 .keypoints = is_pose};
    config_ = {.task = is_segment    ? "segment"
                       : is_oriented ? "obb"
                                     : "",
               .masks_dir = config_.masks_dir,
               .names = config_.names,
               .keypoint_fields = config_.keypoint_fields == 2 ? 2 : 3,
               .keypoint_names = config_.keypoint_names,
               .keeps_label_mapping = false};
    if (is_pose) take_skeleton(request.info.categories, config_);
  }

  void place(Sample& sample, std::string_view name) const override {
    place_sample(sample, name, split_folder("images/", sample), split_folder("labels/", sample),
                 has_rows_ ? ".txt" : "");
  }

  [[nodiscard]] std::optional<Capacity> capacity() const override { return capacity_; }

  [[nodiscard]] std::string format(const OutputImage& /*image*/, Annotations& annotations) const override {
    for (Object& object : annotations.objects) {
      if (object.keypoints.empty()) object.keypoints.resize(config_.keypoints);
      if (std::ssize(object.keypoints) != config_.keypoints)
        throw InputError{fmt::format("an object of \"{}\" has {} keypoints, but its class has {}",
                                     object.category->name, object.keypoints.size(), config_.keypoints)};
    }
    return format_yolo_rows(annotations, config_.keypoint_fields);
  }

  [[nodiscard]] std::vector<std::string> index_paths(std::span<const Sample> /*samples*/) const override {
    return {"data.yaml"};
  }

  void write_indexes(std::span<const Sample> samples, const CompletedOutputs& /*outputs*/,
                     const WriteFile& write) const override {
    std::vector<YoloSplit> splits;
    for (const Split split : splits_in(samples))
      splits.push_back({std::string{name_of(split)}, {fmt::format("images/{}", name_of(split))}});
    write_text(write, "data.yaml", rewrite_yolo_config(source_->yaml, splits, config_, false));
  }

 private:
  std::shared_ptr<const YoloSource> source_;
  YoloConfig config_;
  bool has_rows_;  // Empty files of rows would say that a semantic set has no objects.
  std::optional<Capacity> capacity_;
};

}  // namespace

std::unique_ptr<Writer> make_yolo_mirror(const WriteRequest& request) { return std::make_unique<YoloMirror>(request); }
std::unique_ptr<Writer> make_yolo_writer(const WriteRequest& request) { return std::make_unique<YoloWriter>(request); }

}  // namespace augmill
