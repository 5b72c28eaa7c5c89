#include <fmt/format.h>

#include <algorithm>
#include <any>
#include <cmath>
#include <functional>
#include <utility>

#include "dataset/csv/columns.hpp"
#include "dataset/formats.hpp"
#include "dataset/imagefolder/record.hpp"
#include "dataset/imagefolder/record_tables.hpp"
#include "dataset/text.hpp"
#include "util/join.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

constexpr double pixel_steps = 1e3, fraction_steps = 1e6;

std::string with_point(std::string number) {
  return number.find_first_of(".eE") == std::string::npos ? std::move(number) + ".0" : number;
}

std::string json_float(double value, double steps = pixel_steps) {
  return with_point(fmt::to_string(std::round(value * steps) / steps + 0.0));  // The sum turns -0 into 0.
}

template <class Range, class Format>
std::string json_list(const Range& range, const Format& format) {
  return '[' + join(range, ",", format) + ']';
}

// `key` is as JSON has it, without its quotes.
void append_member(std::string& json, std::string_view key, std::string_view value) {
  if (!key.empty()) json += fmt::format(R"({}"{}":{})", json.empty() ? "" : ",", key, value);
}

std::string carried_value(const CarriedKey& carried, JsonView value) {
  std::string json;
  value.append_to(json);
  return carried.has_fractions && !value.is_string() && value.number() ? with_point(std::move(json)) : json;
}

// From the rounded edges, so that a box at the edge does not pass it.
std::string format_record_box(const Box& box, const CsvBox& form, Size size) {
  const bool in_fractions = form.units.are_fractions;
  const double steps = in_fractions ? fraction_steps : pixel_steps;
  const auto in_units = [&](double x, double y) {
    return Point{std::round(x / (in_fractions ? 1.0 * size.width / form.units.full_side : 1) * steps) / steps,
                 std::round(y / (in_fractions ? 1.0 * size.height / form.units.full_side : 1) * steps) / steps};
  };
  const Box rounded = between(in_units(box.x, box.y), in_units(box.x + box.width, box.y + box.height));
  return json_list(form.parts, [&](BoxPart part) { return json_float(value_of_part(part, rounded), steps); });
}

std::string format_record_rings(const MultiPolygon& rings) {
  return json_list(rings, [](const Ring& ring) {
    return json_list(ring, [](Point point) { return json_float(point.x) + ',' + json_float(point.y); });
  });
}

// As in COCO, a keypoint is a pixel's index, half a pixel from the grid of boxes.
std::string format_record_keypoints(const Object& object) {
  return json_list(object.keypoints, [](const Keypoint& point) {
    return fmt::format("{},{},{}", json_float(std::max(0.0, point.at.x - 0.5)),
                       json_float(std::max(0.0, point.at.y - 0.5)), json_float(point.visibility));
  });
}

bool is_whole_number(const CategoryRef& category) {
  const std::string& name = category->name;
  return name.size() < 10 && name.find_first_not_of("0123456789") == std::string::npos &&
         (name == "0" || !name.starts_with('0'));
}

std::string format_class_name(const CategoryRef& category) { return json_string(category ? category->name : ""); }

}  // namespace

std::string format_categories(const Categories& categories) {
  const auto format = [](const CategoryRef& category) {
    std::string json = fmt::format(R"("id":{},"name":{})", category->id.value_or(0), json_string(category->name));
    if (!category->keypoints.empty()) append_member(json, "keypoints", json_list(category->keypoints, json_string));
    if (!category->flip_index.empty())
      append_member(json, "flip_idx", fmt::format("[{}]", fmt::join(category->flip_index, ",")));
    return "\n{" + json + '}';
  };
  return fmt::format("{{\"box_format\":\"xywh\",\"classes\":{}}}\n", json_list(categories.all(), format));
}

RecordWriter::RecordWriter(const WriteRequest& request)
    : info_(request.info), lists_weights_(request.format == webdataset_format.name) {
  for (const auto& [split, contents] : info_.contents) contents_ |= contents;
  using enum BoxPart;
  form_ = {.label = {"label", "label_id"},
           .category = {"category", "category_id"},
           .text = "text",
           .objects = "objects",
           .bbox = "bbox",
           .lists_labels = contents_.several_classes,
           .box = {.parts = {left, top, width, height}}};
  const auto* source = std::any_cast<std::shared_ptr<const RecordSet>>(&info_.native);
  const bool has_objects = info_.kind == LabelKind::objects;
  const bool writes_records = request.format == imagefolder_format.name || request.format == webdataset_format.name;
  const CsvSource* table = writes_records && !has_objects ? table_of_images(info_) : nullptr;
  if (source == nullptr && table == nullptr) return;

  source_ = table != nullptr ? records_of_table(*table, info_.has_captions) : *source;
  if (source_->is_joined) return;
  const RecordForm& own = source_->form;
  const ClassKeys& own_keys = has_objects ? own.category : own.label;
  const bool has_only_ids = own_keys.name.empty() && !own_keys.id.empty();
  names_are_ids_ = has_only_ids && std::ranges::all_of(info_.categories.all(), is_whole_number);
  const RecordForm standard = form_;
  if (!request.converts) form_ = own;
  form_.width = own.width;
  form_.height = own.height;
  contents_.crowds |= own.has_crowds;
  if (table == nullptr) form_.lists_labels = own.lists_labels;
  if (form_.bbox.empty()) form_.bbox = standard.bbox;
  if (form_.box.parts.empty() || form_.keys_box_parts) form_.box = standard.box;
  ClassKeys& keys = has_objects ? form_.category : form_.label;
  if (names_are_ids_ && request.converts) keys = {.id = keys.name};
  if (has_only_ids && !names_are_ids_ && !request.converts) keys = {.name = keys.id};
  is_standard_ =
      !keys.name.empty() && !keys.id.empty() && form_.box.parts == standard.box.parts && !form_.box.units.are_fractions;
}

Capacity RecordWriter::capacity() const {
  return {.boxes = true,
          .polygons = true,
          .keypoints = true,
          .crowds = true,
          .scores = true,
          .native = source_ && !source_->is_joined};
}

bool RecordWriter::carries(std::string_view key) const {
  return source_ && std::ranges::count(source_->carried, key, &CarriedKey::key) > 0;
}

std::string RecordWriter::describe_form() const {
  std::string text = fmt::format("{} {} {} {} {}", placeholder_members(), info_.has_captions, form_.text, form_.width,
                                 contents_.weights);
  for (const auto& [split, contents] : info_.contents)
    if (contents.polygons) text += name_of(split);
  if (source_)
    for (const CarriedKey& carried : source_->carried)
      text += fmt::format(" {} {}", carried.key, carried.has_fractions);
  return text;
}

// A dataset that has only numbers has them as the names of its classes.
std::string RecordWriter::format_id(const CategoryRef& category) const {
  if (!category) return "-1";
  return names_are_ids_ ? category->name : std::to_string(category->id.value_or(-1));
}

std::string RecordWriter::class_members(const Annotations& annotations) const {
  std::string json;
  const auto add = [&](std::string_view key, const auto& format) {
    const auto& classes = annotations.classes;
    append_member(json, key,
                  form_.lists_labels ? json_list(classes, format) : format(classes.empty() ? nullptr : classes[0]));
  };
  add(form_.label.name, format_class_name);
  if (names_are_ids_ || info_.categories.empty() || info_.categories.all().front()->id)
    add(form_.label.id, [&](const CategoryRef& category) { return format_id(category); });
  if (!contents_.weights) return json;
  const auto name = [](const auto& entry) { return json_string(entry.first); };
  const auto weight = [](const auto& entry) { return json_float(entry.second, fraction_steps); };
  const auto both = [&](const auto& entry) { return name(entry) + ':' + weight(entry); };
  const ClassWeights& weights = annotations.weights;
  append_member(json, "weights",
                lists_weights_
                    ? fmt::format(R"({{"label":{},"weight":{}}})", json_list(weights, name), json_list(weights, weight))
                    : '{' + join(weights, ",", both) + '}');
  return json;
}

std::string RecordWriter::format_objects(std::span<const Object> objects, Size size, bool outlines_boxes) const {
  std::string json;
  const auto add = [&](std::string_view key, const std::function<std::string(const Object&)>& format) {
    if (!key.empty()) append_member(json, key, json_list(objects, format));
  };
  add(form_.bbox, [&](const Object& object) { return format_record_box(box_of(object.region), form_.box, size); });
  add(form_.category.name, [](const Object& object) { return format_class_name(object.category); });
  add(form_.category.id, [&](const Object& object) { return format_id(object.category); });
  add("area", [](const Object& object) {
    const auto* rings = std::get_if<MultiPolygon>(&object.region);
    return json_float(rings != nullptr ? area(*rings) : area(corners_of(box_of(object.region))));
  });
  if (contents_.polygons)
    add("segmentation", [&](const Object& object) {
      if (const auto* rings = std::get_if<MultiPolygon>(&object.region)) return format_record_rings(*rings);
      return format_record_rings(outlines_boxes ? MultiPolygon{corners_of(box_of(object.region))} : MultiPolygon{});
    });
  if (contents_.keypoints) add("keypoints", format_record_keypoints);
  if (contents_.crowds) add("iscrowd", [](const Object& object) { return object.crowd ? "1" : "0"; });
  if (contents_.scores)
    add("score", [](const Object& object) { return with_point(fmt::to_string(object.score.value_or(1))); });
  if (source_)
    for (const CarriedKey& carried : source_->carried_of_objects)
      add(carried.key, [&](const Object& object) {
        const auto* own = std::any_cast<JsonMembers>(&object.native);
        const JsonView absent = object.category && source_->is_joined ? JsonView{} : carried.example;
        return carried_value(carried, own != nullptr ? member(*own, carried.key) : absent);
      });
  return '{' + json + '}';
}

std::string RecordWriter::members(const OutputImage& image, const Annotations& annotations) const {
  std::string json = info_.kind == LabelKind::classes ? class_members(annotations) : "";
  if (info_.has_captions) append_member(json, form_.text, json_string(trimmed(annotations.caption)));
  // In a split that has only boxes, empty lists of polygons would have no type.
  const auto own = info_.contents.find(image.sample.split);
  if (info_.kind == LabelKind::objects)
    append_member(
        json, form_.objects,
        format_objects(annotations.objects, image.shape.size, own == info_.contents.end() || !own->second.polygons));
  append_member(json, form_.width, std::to_string(image.shape.size.width));
  append_member(json, form_.height, std::to_string(image.shape.size.height));
  if (!source_ || source_->carried.empty()) return json;
  const std::uint32_t record = image.sample.record;
  const JsonMembers old = record == Sample::no_record ? JsonMembers{} : source_->records[record].json.members();
  for (const CarriedKey& carried : source_->carried) {
    const bool lacks_row = old.empty() && info_.format == csv_format.name && !source_->is_joined;
    const JsonView value = lacks_row ? carried.example : member(old, carried.key);
    const bool swaps = annotations.is_mirrored && value.is_string() && is_side_key(carried.key);
    append_member(json, carried.key, swaps ? json_string(other_side(value.string())) : carried_value(carried, value));
  }
  return json;
}

std::string RecordWriter::placeholder_members() const {
  std::string json;
  if (info_.kind == LabelKind::objects) {
    const Object placeholder{.region = Box{}, .keypoints = {Keypoint{}}};
    append_member(json, form_.objects, format_objects({&placeholder, 1}, {1, 1}, true));
  }
  if (info_.kind != LabelKind::classes) return json;
  Annotations placeholder{.classes = {nullptr}};
  for (const CategoryRef& category : info_.categories.all()) placeholder.weights[category->name] = 0;
  return class_members(placeholder);
}

}  // namespace augmill
