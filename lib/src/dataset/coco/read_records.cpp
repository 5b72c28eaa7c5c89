#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <span>

#include "annotation/oriented_box.hpp"
#include "augmill/error.hpp"
#include "dataset/coco/records.hpp"
#include "dataset/coco/rle.hpp"
#include "dataset/extra_fields.hpp"

namespace augmill {
namespace {

std::vector<double> number_list(JsonView json, std::string_view key) {
  if (!json.is_array() && !json.is_null()) throw InputError{fmt::format("{} must be a list of numbers", key)};
  if (auto numbers = json.numbers()) return std::move(*numbers);
  const std::vector<JsonView> elements = json.elements();
  const JsonView unusable = *std::ranges::find(elements, std::optional<double>{}, &JsonView::number);
  throw InputError{fmt::format("{} holds {}, which is not a usable number", key, unusable.text().substr(0, 40))};
}

class AnnotationReader {
 public:
  AnnotationReader(JsonMembers members, Annotations& annotations)
      : members_(std::move(members)), annotations_(annotations) {}

  Object read(const CocoCatalogue& catalogue) && {
    const std::string id = coco_id(member(members_, "category_id"));
    if (const auto found = catalogue.categories.find(id); found != catalogue.categories.end()) {
      object_.category = found->second;
    } else {
      object_.category = unlisted({.name = read_class_name(id)});
      report_unnamed(annotations_, fmt::format("category_id {} is not among the categories", id),
                     catalogue.requires_names);
    }
    object_.has_attributes = std::ranges::any_of(members_, is_extra_coco_field);
    read_geometry(read_box());
    // CVAT, whose records have attributes, marks every mask of one object as a crowd.
    if (std::holds_alternative<RleMask>(object_.region) && member(members_, "attributes").is_object())
      object_.crowd = false;
    if (const auto* box = std::get_if<Box>(&object_.region); box != nullptr && catalogue.has_rotations)
      if (const auto degrees = cvat_rotation(members_)) object_.region = to_oriented({*box, *degrees});
    for (const JsonView::Member& one : members_)
      if (object_.has_attributes && is_extra_coco_field(one)) note_number_list(one, annotations_);
    return std::move(object_);
  }

  Object& read_geometry(const std::optional<Box>& box) {
    const JsonView crowd = member(members_, "iscrowd");
    object_.crowd = crowd.text() == "true" || crowd.number().value_or(0) != 0;
    object_.score = member(members_, "score").number();
    read_keypoints();
    read_region(box);
    return object_;
  }

 private:
  // Keypoints are pixel indices, half a pixel from the grid of boxes and polygons.
  void read_keypoints() {
    const std::vector<double> values = number_list(member(members_, "keypoints"), "keypoints");
    if (values.size() % 3 != 0) throw InputError{"keypoints must have x, y and a flag for each point"};
    // Some tools put a point on the far edge itself.
    const auto centred = [](double index, int side) {
      return index > side ? index + 0.5 : std::min(index + 0.5, 1.0 * side);
    };
    const auto [width, height] = annotations_.frame.size;
    for (std::size_t at = 0; at < values.size(); at += 3)
      object_.keypoints.push_back(
          values[at + 2] > 0 ? Keypoint{{centred(values[at], width), centred(values[at + 1], height)}, values[at + 2]}
                             : Keypoint{});
  }

  void read_region(const std::optional<Box>& box) {
    const JsonView segmentation = member(members_, "segmentation");
    if (segmentation.is_object() && !segmentation.members().empty())
      object_.region = read_rle(segmentation, annotations_.frame.size);
    else if (MultiPolygon rings = read_rings(segmentation); !rings.empty())
      object_.region = std::move(rings);
    else
      object_.region = box ? *box : box_of_keypoints();

    // Tools differ by a pixel over where a box ends.
    const Box own = box_of(object_.region);
    const auto near = [](double a, double b) { return std::abs(a - b) <= 1.01; };
    if (box && near(box->x, own.x) && near(box->y, own.y) && near(box->x + box->width, own.x + own.width) &&
        near(box->y + box->height, own.y + own.height))
      return;
    if (own.width > 0 && own.height > 0) repair("box_made_anew");
  }

  [[nodiscard]] std::optional<Box> read_box() const {
    const std::vector<double> values = number_list(member(members_, "bbox"), "bbox");
    if (values.empty()) return std::nullopt;
    if (values.size() != 4) throw InputError{fmt::format("bbox has {} numbers, not 4", values.size())};
    if (values[2] < 0 || values[3] < 0) throw InputError{"bbox has a negative width or height"};
    return Box{values[0], values[1], values[2], values[3]};
  }

  MultiPolygon read_rings(JsonView segmentation) {
    if (segmentation.is_string() || segmentation.number()) throw InputError{"segmentation must be polygons or an RLE"};
    std::vector<JsonView> lists = segmentation.elements();
    if (!lists.empty() && lists.front().number()) {
      lists = {segmentation};
      repair("ring_put_in_list");
    }
    std::vector<std::vector<double>> all;
    all.reserve(lists.size());
    for (const JsonView list : lists) all.push_back(number_list(list, "a polygon of the segmentation"));
    // Some tools write one ring as a list of points.
    if (all.size() >= 3 && std::ranges::all_of(all, [](const auto& values) { return values.size() == 2; })) {
      for (const std::vector<double>& point : std::span{all}.subspan(1))
        std::ranges::copy(point, std::back_inserter(all[0]));
      all.resize(1);
      repair("ring_put_in_list");
    }
    MultiPolygon rings;
    for (const std::vector<double>& values : all) {
      if (values.size() % 2 != 0 && values.size() > 6)
        throw InputError{"a polygon of the segmentation has an odd number of coordinates"};
      Ring ring;
      ring.reserve(values.size() / 2);
      for (std::size_t at = 0; at + 1 < values.size(); at += 2) ring.push_back({values[at], values[at + 1]});
      if (ring.size() >= 3) {
        rings.push_back(std::move(ring));
      } else {
        object_.changed = true;
        if (values.empty()) continue;
        repair("malformed_ring_left_out");
        annotations_.warn("left out a polygon that has fewer than 3 points");
      }
    }
    return rings;
  }

  [[nodiscard]] Box box_of_keypoints() const {
    Ring points;
    for (const Keypoint& keypoint : object_.keypoints)
      if (keypoint.visibility > 0)
        points.insert(points.end(), {keypoint.at - Point{0.5, 0.5}, keypoint.at + Point{0.5, 0.5}});
    return points.empty() ? Box{} : bounds(points);
  }

  void repair(std::string_view reason) {
    annotations_.repair(reason);
    object_.changed = true;
  }

  JsonMembers members_;
  Annotations& annotations_;
  Object object_;
};

}  // namespace

std::optional<Size> declared_size(const CocoImage& image) {
  const JsonMembers members = image.json.members();
  const auto side = [&](std::string_view key) {
    return static_cast<int>(std::clamp(member(members, key).number().value_or(0), 0.0, 2e9));
  };
  const Size size{side("width"), side("height")};
  return size.area() > 0 ? std::optional{size} : std::nullopt;
}

Object read_coco_geometry(JsonMembers annotation, const std::optional<Box>& box, Annotations& annotations) {
  return std::move(AnnotationReader{std::move(annotation), annotations}.read_geometry(box));
}

bool is_image_level(const JsonMembers& annotation) {
  return std::ranges::none_of(annotation, [](const JsonView::Member& one) {
    return one.key == "bbox" || one.key == "segmentation" || one.key == "keypoints";
  });
}

Annotations read_coco_annotations(const std::shared_ptr<const CocoCatalogue>& catalogue, const CocoImage& image,
                                  const Frame& frame) {
  Annotations annotations = Annotations::of_objects(frame);
  annotations.native = CocoImageRef{catalogue, &image};
  const bool has_unmovable = !catalogue->unmovable_fields.empty();
  if (has_unmovable) catalogue->find_unmovable(image.json.members(), annotations.unmovable_fields);
  for (std::size_t record = 0; record < image.annotations.size(); ++record) {
    const JsonView& json = image.annotations[record];
    JsonMembers members = json.members();
    if (has_unmovable) catalogue->find_unmovable(members, annotations.unmovable_fields);
    if (is_image_level(members)) {
      ++annotations.other_records;
      continue;
    }
    try {
      Object object = AnnotationReader{std::move(members), annotations}.read(*catalogue);
      object.record = record;
      object.native = CocoAnnotationRef{catalogue, &json};
      annotations.add(std::move(object));
    } catch (const InputError& error) {
      const Diagnostic& cause = error.diagnostic();
      Diagnostic located = catalogue->error(json, "annotation", cause.message, cause.hint).diagnostic();
      located.kind = cause.kind;
      throw InputError{located};
    }
  }
  return annotations;
}

}  // namespace augmill
