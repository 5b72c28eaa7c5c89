// The format that joined datasets are written in without --to, and what they keep of their native records.

#include <fmt/core.h>

#include <algorithm>
#include <any>
#include <map>
#include <memory>
#include <set>
#include <tuple>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/coco/writer.hpp"
#include "dataset/csv/source.hpp"
#include "dataset/formats.hpp"
#include "dataset/imagefolder/record_tables.hpp"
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

// Adds the keys that are new. `datasets` refuses a key that is text in one record and a number in another.
void join_carried_keys(std::vector<CarriedKey>& all, std::span<const CarriedKey> own, const DatasetPart& part) {
  const auto type_of = [](JsonView value) {
    return std::tuple{value.is_string(), value.is_array(), value.is_object()};
  };
  for (const CarriedKey& one : own) {
    auto known = std::ranges::find(all, one.key, &CarriedKey::key);
    if (known == all.end()) known = all.insert(known, one);
    if (known->example.is_null()) known->example = one.example;
    known->has_fractions |= one.has_fractions;
    if (!one.example.is_null() && type_of(one.example) != type_of(known->example))
      throw UsageError{Diagnostic{
          .file = part.name,
          .message = fmt::format(R"(the values of "{}" have another type than in an earlier input)", one.key),
          .hint = fmt::format("Rename the key in one input, or leave it out with --ignore-column {}.", one.key)}};
  }
}

// `datasets` cannot load splits of which one has only nulls under a key.
void require_keys_in_every_split(std::span<const std::set<std::string>> keys_by_part, std::span<const Sample> samples) {
  std::set<std::pair<Split, std::uint32_t>> parts_by_split;
  for (const Sample& sample : samples) parts_by_split.emplace(sample.split, sample.part);
  std::map<Split, std::set<std::string>> keys_by_split;
  for (const auto& [split, part] : parts_by_split)
    keys_by_split[split].insert(keys_by_part[part].begin(), keys_by_part[part].end());
  for (const auto& [split, own] : keys_by_split)
    for (const auto& [other, keys] : keys_by_split)
      for (const std::string& key : keys)
        if (!own.contains(key))
          throw UsageError{Diagnostic{
              .message = fmt::format(R"(the key "{}" is in {}, but no input has it in {}, and datasets needs the same )"
                                     "keys in every split",
                                     key, name_of(other), name_of(split)),
              .hint = fmt::format("Leave the key out with --ignore-column {}, or add it to the other inputs.", key)}};
}

// The keys that augmill does not read stay with their images. They are null in an input that lacks them.
// Returns whether objects have such keys.
bool join_record_sets(std::span<const DatasetPart> parts, const OpenOptions& options, Dataset& joined) try {
  RecordSet all{.is_joined = true};
  std::vector<std::optional<std::uint32_t>> first_records(parts.size());
  std::vector<std::set<std::string>> keys(parts.size());
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const DatasetInfo& info = parts[index].dataset.info;
    const CsvSource* table = info.kind == LabelKind::objects ? nullptr : table_of_images(info);
    const auto rows = table != nullptr ? records_of_table(*table, joined.info.has_captions) : nullptr;
    const RecordSet* own = rows ? rows.get() : native_of_part<RecordSet>(parts[index]);
    if (own == nullptr) continue;
    first_records[index] = all.records.size();
    all.records.insert(all.records.end(), own->records.begin(), own->records.end());
    if (rows) all.tables.push_back(rows);
    join_carried_keys(all.carried, own->carried, parts[index]);
    join_carried_keys(all.carried_of_objects, own->carried_of_objects, parts[index]);
    for (const auto* list : {&own->carried, &own->carried_of_objects})
      for (const CarriedKey& one : *list) keys[index].insert(one.key);
  }
  if (all.carried.empty() && all.carried_of_objects.empty()) return false;
  require_keys_in_every_split(keys, joined.samples);
  for (Sample& sample : joined.samples)
    if (const std::uint32_t record = parts[sample.part].dataset.samples[sample.index_in_part].record;
        first_records[sample.part] && record != Sample::no_record)
      sample.record = *first_records[sample.part] + record;
  const bool keeps_objects = !all.carried_of_objects.empty();
  joined.info.native = std::make_shared<const RecordSet>(std::move(all));
  return keeps_objects;
} catch (const UsageError& error) {
  if (!options.to.empty()) throw;
  joined.info.format_doubt = error.diagnostic();  // A Loader or `inspect` writes no records.
  return false;
}

// A joined table has only the file, the class and the box. Names a column that says more, if there is one.
std::optional<Diagnostic> find_lost_column(const DatasetPart& part) {
  const CsvSource& source = *native_of_part<CsvSource>(part);
  const CsvColumns& columns = source.columns;
  std::set known{columns.file};
  for (const auto& column : {columns.mask, columns.width, columns.height, columns.label})
    if (column) known.insert(*column);
  for (const auto* list : {&columns.aliases, &columns.pairs, &columns.label_twins, &columns.flags})
    known.insert(list->begin(), list->end());
  for (const CsvSplitColumn& split : columns.splits) known.insert(split.column);
  if (const auto& box = columns.shapes.box) known.insert(box->columns.begin(), box->columns.end());
  for (std::size_t column = 0; column < source.header.size(); ++column)
    if (!known.contains(column) && !source.name_of(column).empty())
      return part.located(source.about(
          column,
          fmt::format(R"(a joined table has only images, classes and boxes, so the column "{}" would be lost)",
                      source.name_of(column)),
          "Leave the column out with --ignore-column, or choose another format with --to, such as --to imagefolder."));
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

bool join_formats(std::span<const DatasetPart> parts, const OpenOptions& options, Dataset& joined) {
  DatasetInfo& info = joined.info;
  const auto is_csv = [](const DatasetPart& part) { return native_of_part<CsvSource>(part) != nullptr; };
  for (const DatasetPart& part : parts)
    if (const auto loss = is_csv(part) ? find_lost_column(part) : std::nullopt) {
      if (options.to == csv_format.name && !options.lists_problems) throw UsageError{*loss};
      info.format_doubt = loss;
    }
  const auto has_records = [](const DatasetPart& part) { return native_of_part<RecordSet>(part) != nullptr; };
  const DatasetFormat* target = find_format(options.to);
  const bool writes_records = target != nullptr ? target->has_records : std::ranges::any_of(parts, has_records);
  const bool keeps_objects = writes_records && join_record_sets(parts, options, joined);
  // Images that are given as backgrounds fit any format, but have none of its records.
  const auto is_labelled = [](const DatasetPart& part) { return part.dataset.info.kind != LabelKind::none; };
  const auto first = std::ranges::find_if(parts, is_labelled);
  if (first == parts.end() && info.native.has_value())
    info.format_doubt = {.message = "the inputs have records but no labels, and images alone would lose those records",
                         .hint = "Give --to imagefolder or --to webdataset, or else --labels none."};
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
    return keeps_objects;
  }
  info.format = format;
  info.has_index = first->dataset.info.has_index;
  if (format == masks_format.name || find_format(format)->has_records || format == csv_format.name) {
    if (info.kind == LabelKind::masks && format == csv_format.name) info.format = masks_format.name;
    return keeps_objects;
  }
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
  return true;
}

}  // namespace augmill
