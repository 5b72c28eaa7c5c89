#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/dataset.hpp"
#include "dataset/extra_fields.hpp"
#include "dataset/labelme/shapes.hpp"
#include "dataset/names.hpp"
#include "util/hash.hpp"

namespace augmill {
namespace {

Ring shape_points(JsonView list) {
  if (!list.is_array()) throw InputError{"it has no list of points"};
  Ring points;
  for (const JsonView point : list.elements()) {
    const std::vector<JsonView> pair = point.elements();
    const auto x = pair.size() == 2 ? pair[0].number() : std::nullopt, y = x ? pair[1].number() : std::nullopt;
    if (!x || !y) throw InputError{fmt::format("point {} is not a pair of numbers", points.size() + 1)};
    points.push_back({*x, *y});
  }
  return points;
}

// labelme saves shapes that were never finished. They get an empty box, and so are counted as having no area.
Region shape_region(const std::string& type, const JsonMembers& shape, Size size) {
  Ring points = shape_points(member(shape, "points"));
  const auto is_complete = [&](std::size_t count) {
    if (points.size() > count)
      throw InputError{fmt::format("it has {} points, but a {} has {}", points.size(), type, count)};
    return points.size() == count;
  };
  if (points.empty()) return Box{};
  if (type == "polygon") return points.size() < 3 ? Region{Box{}} : MultiPolygon{std::move(points)};
  if (type == "rectangle") return points.size() == 4 || is_complete(2) ? bounds(points) : Box{};  // AnyLabeling has 4.
  if (type == "line" || type == "linestrip") return Polylines{{std::move(points)}};
  if (type == "point" || type == "points") {
    Polylines dots;
    for (const Point point : points) dots.parts.push_back({point});
    return dots;
  }
  if (type == "oriented_rectangle" || type == "rotation")
    return is_complete(4) ? Region{OrientedBox{points[0], points[1], points[2], points[3]}} : Box{};
  if (type == "circle") {
    if (!is_complete(2)) return Box{};
    const double radius = length(points[1] - points[0]);
    return MultiPolygon{ellipse_in(between(points[0] - Point{radius, radius}, points[0] + Point{radius, radius}))};
  }
  if (type != "mask")
    throw InputError{fmt::format("it has the shape_type \"{}\", which augmill does not read", type.substr(0, 40))};
  if (!is_complete(2)) return Box{};
  return decode_shape_mask(member(shape, "mask").string(), points[0], points[1], size);
}

std::size_t count_true_flags(JsonView flags) {
  return std::ranges::count_if(flags.members(),
                               [](const JsonView::Member& flag) { return flag.value.text() == "true"; });
}

bool is_extra_labelme_field(const JsonView::Member& field) {
  return !is_listed(field.key,
                    "shapes imageData label points group_id shape_type mask direction line_color fill_color");
}

int line_in(std::string_view text, JsonView value) {
  return static_cast<int>(1 + std::ranges::count(text.substr(0, value.text().begin() - text.begin()), '\n'));
}

// The editors write every field for every shape, mostly with nothing to say.
bool shape_has_attributes(const JsonMembers& shape) {
  return std::ranges::any_of(shape, [](const JsonView::Member& field) {
    constexpr std::array idle{"null", "\"\"", "{}", "[]", "false"};
    if (field.key == "flags") return count_true_flags(field.value) > 0;
    return is_extra_labelme_field(field) && std::ranges::count(idle, field.value.text()) == 0;
  });
}

Frame labelme_frame(const JsonMembers& root, const EncodedImage& image, bool in_stored_frame) {
  const auto width = member(root, "imageWidth").number(), height = member(root, "imageHeight").number();
  if (!width || !height) return frame_of(image, in_stored_frame);
  const auto side = [](double value) { return static_cast<int>(std::clamp(value, 0.0, 2e9)); };
  if (const auto frame = frame_of(image, in_stored_frame, {side(*width), side(*height)})) return *frame;
  const Size size = image.oriented().size;
  throw InputError{fmt::format("the labels are for an image of {}x{}, but the image is {}x{}", *width, *height,
                               size.width, size.height)};
}

class ShapeReader {
 public:
  ShapeReader(std::shared_ptr<const std::string> text, Annotations& annotations)
      : text_(std::move(text)), annotations_(annotations) {}

  void read(const LabelMeShape& shape) {
    const JsonMembers fields = shape.json.members();
    const JsonView label = member(fields, "label"), group = member(fields, "group_id");
    if (!label.is_string() && !label.number()) throw InputError{"it has no label"};
    const JsonView stated = member(fields, "shape_type");
    const std::string type = stated.is_null() ? "polygon" : stated.string();
    Region region = shape_region(type, fields, annotations_.frame.size);
    const std::string name = read_class_name(label.string());

    auto* rings = type == "polygon" && !group.is_null() ? std::get_if<MultiPolygon>(&region) : nullptr;
    const std::size_t index =
        rings == nullptr ? objects_.size() : groups_.try_emplace({name, group.string()}, objects_.size()).first->second;
    if (index == objects_.size()) {
      objects_.push_back({.category = unlisted({.name = name}), .region = std::move(region), .record = index});
      objects_.back().native = LabelMeObject{text_, type};
    } else {
      std::get<MultiPolygon>(objects_[index].region).push_back(std::move(rings->front()));
    }
    objects_[index].has_attributes |= shape_has_attributes(fields);
    for (const JsonView::Member& field : fields)
      if (is_extra_labelme_field(field)) note_number_list(field, annotations_);
    std::any_cast<LabelMeObject&>(objects_[index].native).shapes.push_back(shape);
  }

  void finish() {
    for (Object& object : objects_) annotations_.add(std::move(object));
  }

 private:
  std::shared_ptr<const std::string> text_;
  Annotations& annotations_;
  std::vector<Object> objects_;
  std::map<std::pair<std::string, std::string>, std::size_t> groups_;
};

}  // namespace

std::vector<UnmovableField> find_labelme_unmovable(JsonView root, std::string_view text, std::string_view origin) {
  std::vector<UnmovableField> fields;
  const auto add = [&](const JsonMembers& record) {
    for (const JsonView::Member& field : record)
      if (is_extra_labelme_field(field) && holds_coordinates(field))
        add_unmovable(fields, field.key, origin, [&] { return line_in(text, field.value); });
  };
  const JsonMembers members = root.members();
  add(members);
  for (const JsonView shape : member(members, "shapes").elements()) add(shape.members());
  return fields;
}

Annotations parse_labelme(std::string text, std::string_view origin, const EncodedImage& image,
                          bool in_stored_frame) try {
  LabelMeFile file{std::make_shared<const std::string>(std::move(text))};
  file.root = JsonView::parse(*file.text);
  const JsonMembers root = file.root.members();
  if (!member(root, "shapes").is_array())
    throw InputError{"the file has no list of shapes, so it is not a LabelMe file"};
  Annotations annotations = Annotations::of_objects(labelme_frame(root, image, in_stored_frame));
  ShapeReader reader{file.text, annotations};
  std::size_t place = 0;
  for (const JsonView shape : member(root, "shapes").elements()) try {
      reader.read({shape, place++});
    } catch (const InputError& error) {
      Diagnostic located = error.about(origin, line_in(*file.text, shape));
      located.message.insert(0, fmt::format("shape {}: ", place));
      throw InputError{std::move(located)};
    }
  reader.finish();
  annotations.unmovable_fields = find_labelme_unmovable(file.root, *file.text, origin);
  annotations.other_records = count_true_flags(member(root, "flags"));
  annotations.hash = hash_of(*file.text);
  annotations.native = std::move(file);
  return annotations;
} catch (const InputError& error) {
  throw InputError{error.about(origin)};
}

}  // namespace augmill
