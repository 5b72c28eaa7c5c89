#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "annotation/oriented_box.hpp"
#include "dataset/coco/records.hpp"
#include "dataset/coco/rle.hpp"
#include "dataset/text.hpp"
#include "util/overloaded.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

// Writes a record's new members first, and then carries over the rest.
class CocoRecord {
 public:
  CocoRecord(JsonView old, std::string_view id) : old_(old.members()) { key("id") += id; }

  [[nodiscard]] JsonView old(std::string_view name) const { return member(old_, name); }

  // Returns the text to append the value to.
  std::string& key(std::string_view name) {
    std::erase_if(old_, [&](const JsonView::Member& one) { return one.key == name; });
    return begin_member(name);
  }

  void drop_urls() {
    std::erase_if(old_, [](const JsonView::Member& one) { return one.key == "url" || one.key.ends_with("_url"); });
  }

  std::string finish() && {
    for (const auto& [name, value] : old_) value.append_to(begin_member(name));
    return std::move(json_ += '}');
  }

 private:
  std::string& begin_member(std::string_view name) {
    return ((json_ += json_.empty() ? "{\"" : ",\"") += name) += "\":";
  }

  JsonMembers old_;
  std::string json_;
};

template <class Range, class AppendOne>
void append_list(std::string& json, const Range& range, AppendOne append_one) {
  json += '[';
  for (const auto& element : range) {
    append_one(element);
    json += ',';
  }
  if (json.back() == ',') json.pop_back();
  json += ']';
}

void append_numbers(std::string& json, std::initializer_list<double> numbers) {
  for (const double number : numbers) {
    append_hundredths(json, number);
    json += ',';
  }
  json.pop_back();
}

double area_of(const Region& region) {
  return std::visit(Overloaded{[](const Box& box) { return box.width * box.height; },
                               [](const MultiPolygon& rings) { return area(rings); },
                               [](const OrientedBox& box) { return area(Ring(box.begin(), box.end())); },
                               [](const Polylines&) { return 0.0; },
                               [](const RleMask& rle) { return static_cast<double>(area(rle)); }},
                    region);
}

// As CVAT has it. Returns the box before it is turned.
Box write_rotation(const OrientedBox& corners, CocoRecord& record) {
  const auto [upright, degrees] = to_rotated(corners);
  const JsonMembers attributes = record.old("attributes").members();
  std::string& json = record.key("attributes") += '{';
  for (const auto& [name, value] : attributes)
    if (name != "rotation") {
      value.append_to(json += fmt::format("\"{}\":", name));
      json += ',';
    }
  append_hundredths(json += "\"rotation\":", degrees);
  json += '}';
  return upright;
}

void write_geometry(const Object& object, CocoRecord& record) {
  const JsonView old = record.old("segmentation");
  std::string& json = record.key("segmentation");
  if (const auto* rle = std::get_if<RleMask>(&object.region)) {
    append_rle(json, *rle, old);
  } else if (const auto* rings = std::get_if<MultiPolygon>(&object.region)) {
    append_list(json, *rings, [&](const Ring& ring) {
      append_list(json, ring, [&](Point point) { append_numbers(json, {point.x, point.y}); });
    });
  } else {
    json += "[]";
  }

  // From the rounded edges, so that a box at the edge does not pass it.
  const auto rounded = [](double value) { return std::round(value * 100) / 100; };
  const auto* oriented = std::get_if<OrientedBox>(&object.region);
  const Box box = oriented != nullptr ? write_rotation(*oriented, record) : box_of(object.region);
  append_numbers(record.key("bbox") += '[', {box.x, box.y, rounded(box.x + box.width) - rounded(box.x),
                                             rounded(box.y + box.height) - rounded(box.y)});
  json += ']';

  if (object.keypoints.empty()) return;
  append_list(record.key("keypoints"), object.keypoints, [&](const Keypoint& point) {
    append_numbers(json, {std::max(0.0, point.at.x - 0.5), std::max(0.0, point.at.y - 0.5), point.visibility});
  });
}

// An area that was given stays while its object does: those of COCO's own crowds are not their counts of pixels.
// But some tools give a polygon the area of its box.
bool keeps_area(const Object& object, JsonView old) {
  const double given = old.is_string() ? 0 : old.number().value_or(0), own = area_of(object.region);
  if (object.changed || given <= 0) return false;
  const auto is_about = [&](double other) { return std::abs(given - other) <= 0.01 * other; };
  return is_about(own) || !is_about(area_of(box_of(object.region)));
}

bool is_any_box(const Region& region) {
  return std::holds_alternative<Box>(region) || std::holds_alternative<OrientedBox>(region);
}

// COCO scores keypoints by the area of the object's shape. Without that shape, the area changes as its box's does.
double new_area(const Object& object, const CocoRecord& record) {
  const double own = area_of(object.region), given = record.old("area").number().value_or(0);
  const std::vector<JsonView> box = record.old("bbox").elements();
  const double before = box.size() == 4 ? box[2].number().value_or(0) * box[3].number().value_or(0) : 0;
  return is_any_box(object.region) && given > 0 && before > 0 ? own * given / before : own;
}

bool has_quoted_numbers(JsonView list) { return list.is_array() && list.text().find('"') != std::string_view::npos; }

// As JSON.
std::string category_id_of(const Category& category) {
  const auto* own = std::any_cast<CocoCategory>(&category.native);
  return own != nullptr && !own->id.is_null() ? std::string{own->id.text()} : std::to_string(category.id.value_or(0));
}

CocoRecord begin_annotation(JsonView old, std::int64_t id, const OutputImage& image) {
  CocoRecord record{old, std::to_string(id)};
  record.key("image_id") += std::to_string(1 + image.index);
  return record;
}

std::string format_object(const Object& object, std::int64_t id, const OutputImage& image) {
  const auto* native = std::any_cast<CocoAnnotationRef>(&object.native);
  CocoRecord record = begin_annotation(native != nullptr ? **native : JsonView{}, id, image);
  if (const auto* own = std::any_cast<CocoCategory>(&object.category->native); own != nullptr || native == nullptr)
    if (const std::string category = category_id_of(*object.category);
        own == nullptr || own->id.is_null() || coco_id(own->id) != coco_id(record.old("category_id")))
      record.key("category_id") += category;
  if (native == nullptr && object.score) record.key("score") += fmt::to_string(*object.score);
  record.key("iscrowd") += object.crowd ? '1' : '0';
  if (!keeps_area(object, record.old("area"))) {
    const double pixels = new_area(object, record);
    append_hundredths(record.key("area"), pixels);
  }
  if (object.changed || native == nullptr || has_quoted_numbers(record.old("bbox")))
    write_geometry(object, record);
  else if (is_any_box(object.region))
    record.key("segmentation") += "[]";
  if (!object.keypoints.empty())
    record.key("num_keypoints") += std::to_string(
        std::ranges::count_if(object.keypoints, [](const Keypoint& point) { return point.visibility > 0; }));
  return std::move(record).finish();
}

}  // namespace

std::string format_coco_category(const Category& category) {
  const auto* own = std::any_cast<CocoCategory>(&category.native);
  CocoRecord record{own != nullptr ? own->json : JsonView{}, category_id_of(category)};
  record.key("name") += json_string(category.name);
  if (own != nullptr) return std::move(record).finish();
  record.key("supercategory") += R"("")";
  if (category.keypoints.empty()) return std::move(record).finish();
  std::string& json = record.key("keypoints");
  std::size_t slot = 0;
  append_list(json, category.keypoints, [&](const std::string& name) {
    json += json_string(name.empty() ? std::to_string(slot) : name);
    ++slot;
  });
  record.key("skeleton") += "[]";
  if (!category.flip_index.empty())
    append_list(record.key("flip_idx"), category.flip_index, [&](int other) { json += std::to_string(other); });
  return std::move(record).finish();
}

std::string format_coco_image(JsonView old, const OutputImage& image, std::string_view file_name) {
  CocoRecord record{old, std::to_string(1 + image.index)};
  record.key("file_name") += json_string(file_name);
  record.key("width") += std::to_string(image.shape.size.width);
  record.key("height") += std::to_string(image.shape.size.height);
  record.drop_urls();
  return std::move(record).finish();
}

// The records about the whole image keep their places among the objects.
std::vector<std::string> format_coco_annotations(const OutputImage& image, const Annotations& annotations) {
  std::vector<std::string> records;
  const auto next_id = [&] { return image.first_record + 1 + std::ssize(records); };
  auto object = annotations.objects.begin();
  const auto add_objects_before = [&](std::size_t record) {
    for (; object != annotations.objects.end() && object->record < record; ++object)
      records.push_back(format_object(*object, next_id(), image));
  };
  if (const auto* native = std::any_cast<CocoImageRef>(&annotations.native);
      native != nullptr && annotations.other_records > 0)
    for (std::size_t record = 0; const JsonView json : (*native)->annotations) {
      add_objects_before(record++);
      if (is_image_level(json.members())) records.push_back(begin_annotation(json, next_id(), image).finish());
    }
  add_objects_before(std::numeric_limits<std::size_t>::max());
  return records;
}

}  // namespace augmill
