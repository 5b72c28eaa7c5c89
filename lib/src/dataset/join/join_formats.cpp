// The format that joined datasets are written in without --to, and what they keep of their native records.

#include <fmt/core.h>

#include <algorithm>
#include <any>
#include <memory>
#include <set>

#include "dataset/coco/writer.hpp"
#include "dataset/csv/source.hpp"
#include "dataset/formats.hpp"
#include "dataset/imagefolder/record.hpp"
#include "dataset/join/part.hpp"
#include "dataset/yolo/source.hpp"

namespace augmill {
namespace {

template <class Native>
const Native* native_of_part(const DatasetPart& part) {
  const auto* native = std::any_cast<std::shared_ptr<const Native>>(&part.dataset.info.native);
  return native != nullptr ? native->get() : nullptr;
}

// The data.yaml of OUTPUT has only what the rows need. The other keys describe one of the inputs.
void join_yolo_sources(std::span<const DatasetPart* const> parts, DatasetInfo& info) {
  const YoloConfig& first = native_of_part<YoloSource>(*parts.front())->config;
  YoloConfig config{.task = first.task,
                    .channels = first.channels,
                    .keypoints = first.keypoints,
                    .keypoint_fields = first.keypoints > 0 ? 3 : 0};
  for (const DatasetPart* part : parts) {
    const YoloConfig& own = native_of_part<YoloSource>(*part)->config;
    if (config.flip_index.empty()) config.flip_index = own.flip_index;
    if (own.keypoints != config.keypoints || (!own.flip_index.empty() && own.flip_index != config.flip_index))
      info.format_doubt = {
          .message = fmt::format("{} and {} have different keypoints, and YOLO has one set for all classes",
                                 parts.front()->name, part->name),
          .hint = "Give --to coco, which has a set for each class."};
  }
  info.native = std::make_shared<const YoloSource>(YoloSource{.config = std::move(config)});
}

// The records of the images are kept, and so are the keys at the top of the files that all inputs agree on.
void join_coco_sources(std::span<const DatasetPart> parts, const DatasetPart& first, Dataset& joined) {
  CocoSource source{.merges_categories = true};
  JsonMembers shared = native_of_part<CocoSource>(first)->first->rest;
  std::vector<std::uint32_t> first_records;
  for (const DatasetPart& part : parts) {
    first_records.push_back(source.records.size());
    const auto* own = native_of_part<CocoSource>(part);
    if (own == nullptr) continue;
    source.records.insert(source.records.end(), own->records.begin(), own->records.end());
    std::erase_if(shared, [&](const JsonView::Member& one) {
      return member(own->first->rest, one.key).text() != one.value.text();
    });
  }
  source.first = std::make_shared<const CocoCatalogue>(CocoCatalogue{.rest = std::move(shared)});
  for (Sample& sample : joined.samples)
    if (const std::uint32_t record = parts[sample.part].dataset.samples[sample.index_in_part].record;
        record != Sample::no_record)
      sample.record = first_records[sample.part] + record;
  joined.info.native = std::make_shared<const CocoSource>(std::move(source));
}

// A joined table has only the file, the class and the box. Returns a column that says more, if there is one.
std::optional<std::size_t> find_further_column(const CsvSource& source) {
  const CsvColumns& columns = source.columns;
  std::set known{columns.file};
  for (const auto& column : {columns.mask, columns.width, columns.height, columns.label})
    if (column) known.insert(*column);
  for (const auto* list : {&columns.aliases, &columns.pairs, &columns.label_twins, &columns.flags})
    known.insert(list->begin(), list->end());
  for (const CsvSplitColumn& split : columns.splits) known.insert(split.column);
  if (const auto& box = columns.shapes.box) known.insert(box->columns.begin(), box->columns.end());
  for (std::size_t column = 0; column < source.header.size(); ++column)
    if (!known.contains(column) && !source.name_of(column).empty()) return column;
  return std::nullopt;
}

}  // namespace

std::string_view format_of_part(const DatasetPart& part) {
  const auto* yolo = native_of_part<YoloSource>(part);
  if (part.gives_mask_objects) return masks_format.name;
  if (yolo == nullptr) return part.dataset.info.format;
  if (part.dataset.info.kind == LabelKind::masks) return masks_format.name;
  if (yolo->config.keypoints > 0) return yolo_pose_format.name;
  return yolo->config.task == "segment" ? yolo_seg_format.name : part.dataset.info.format;
}

bool lacks_class_names(const DatasetPart& part) {
  const DatasetInfo& info = part.dataset.info;
  if (native_of_part<RecordSet>(part) == nullptr)
    return info.kind == LabelKind::objects && find_format(info.format)->ids_are_indices && !info.lists_categories;
  const auto is_number = [](const CategoryRef& one) { return one->id && one->name == std::to_string(*one->id); };
  const RecordForm& form = native_of_part<RecordSet>(part)->form;
  return form.label.name.empty() && form.category.name.empty() && !info.categories.empty() &&
         std::ranges::all_of(info.categories.all(), is_number);
}

bool join_formats(std::span<const DatasetPart> parts, Dataset& joined) {
  DatasetInfo& info = joined.info;
  for (const DatasetPart& part : parts)
    if (const auto* set = native_of_part<RecordSet>(part); set != nullptr && !set->carried.empty())
      info.format_doubt = {
          .file = part.name,
          .message = fmt::format(R"(a join keeps only the labels of a record, so the key "{}" would be lost)",
                                 set->carried.front().key),
          .hint = "Leave the key out with --ignore-column, or choose the format of OUTPUT with --to."};
  // Images that are given as backgrounds fit any format, but have none of its records.
  const auto is_labelled = [](const DatasetPart& part) { return part.dataset.info.kind != LabelKind::none; };
  const auto first = std::ranges::find_if(parts, is_labelled);
  if (first == parts.end()) return false;
  const std::string_view format = format_of_part(*first);
  std::vector<const DatasetPart*> labelled;
  for (const DatasetPart& part : parts) {
    if (!is_labelled(part)) continue;
    labelled.push_back(&part);
    if (format_of_part(part) == format) continue;
    info.format_doubt = {.message = fmt::format("the inputs have different formats: {} is {}, and {} is {}",
                                                first->name, format, part.name, format_of_part(part)),
                         .hint = fmt::format("Choose the format of OUTPUT with --to, as in --to {}.",
                                             info.kind == LabelKind::masks ? masks_format.name
                                             : format == masks_format.name ? format_of_part(part)
                                                                           : format)};
    return false;
  }
  info.format = format;
  info.has_index = first->dataset.info.has_index;
  if (format == masks_format.name || find_format(format)->has_records) return false;
  if (native_of_part<YoloSource>(*first) != nullptr) {
    join_yolo_sources(labelled, info);
    return false;
  }
  if (format == coco_format.name) {
    const bool has_sources =
        std::ranges::all_of(labelled, [](const DatasetPart* part) { return native_of_part<CocoSource>(*part); });
    if (has_sources) join_coco_sources(parts, *first, joined);
    return has_sources;
  }
  if (format != csv_format.name) return true;
  if (info.kind == LabelKind::masks) info.format = masks_format.name;
  for (const DatasetPart* part : labelled) {
    const CsvSource& source = *native_of_part<CsvSource>(*part);
    if (const auto column = find_further_column(source))
      info.format_doubt = part->located(
          source.about(*column,
                       fmt::format(R"(a join keeps only images, classes and boxes, so the column "{}" would be lost)",
                                   source.name_of(*column)),
                       "Leave the column out with --ignore-column, or choose the format of OUTPUT with --to."));
  }
  return false;
}

}  // namespace augmill
