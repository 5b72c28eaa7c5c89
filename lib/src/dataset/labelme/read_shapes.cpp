#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/dataset.hpp"
#include "dataset/labelme/shapes.hpp"
#include "util/hash.hpp"

namespace augmill {
namespace {

Ring shape_points(JsonView list) {
  if (!list.is_array()) throw InputError{"has no list of points"};
  Ring points;
  for (const JsonView point : list.elements()) {
    const std::vector<JsonView> pair = point.elements();
    const auto x = pair.size() == 2 ? pair[0].number() : std::nullopt, y = x ? pair[1].number() : std::nullopt;
    if (!x || !y) throw InputError{fmt::format("point {} is not two numbers", points.size() + 1)};
    points.push_back({*x, *y});
  }
  return points;
}

// labelme saves shapes that were never finished. They get an empty box, and so are counted as having no area.
Region shape_region(const std::string& type, const JsonMembers& shape, Size size) {
  Ring points = shape_points(member(shape, "points"));
  const auto is_complete = [&](std::size_t count) {
    if (points.size() > count)
      throw InputError{fmt::format("has {} points, but a {} has {}", points.size(), type, count)};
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
  if (type != "mask") throw InputError{fmt::format("has the shape_type \"{}\", which is not read", type.substr(0, 40))};
  if (!is_complete(2)) return Box{};
  return decode_shape_mask(member(shape, "mask").string(), points[0], points[1], size);
}

std::size_t count_true_flags(JsonView flags) {
  return std::ranges::count_if(flags.members(),
                               [](const JsonView::Member& flag) { return flag.value.text() == "true"; });
}

// The editors write every field for every shape, mostly with nothing to say.
bool shape_has_attributes(const JsonMembers& shape) {
  return std::ranges::any_of(shape, [](const JsonView::Member& field) {
    constexpr std::array known{"label", "points", "group_id", "shape_type", "mask", "line_color", "fill_color"};
    constexpr std::array idle{"null", "\"\"", "{}", "[]", "false"};
    if (field.key == "flags") return count_true_flags(field.value) > 0;
    return std::ranges::count(known, field.key) == 0 && std::ranges::count(idle, field.value.text()) == 0;
  });
}

Frame labelme_frame(const JsonMembers& root, const EncodedImage& image, bool in_stored_frame) {
  const auto width = member(root, "imageWidth").number(), height = member(root, "imageHeight").number();
  if (!width || !height) return frame_of(image, in_stored_frame);
  const auto side = [](double value) { return static_cast<int>(std::clamp(value, 0.0, 2e9)); };
  if (const auto frame = frame_of(image, in_stored_frame, {side(*width), side(*height)})) return *frame;
  const Size size = image.oriented().size;
  throw InputError{
      fmt::format("is for an image of {}x{}, but the image has {}x{}", *width, *height, size.width, size.height)};
}

class ShapeReader {
 public:
  ShapeReader(std::shared_ptr<const std::string> text, Annotations& annotations)
      : text_(std::move(text)), annotations_(annotations) {}

  void read(const LabelMeShape& shape) {
    const JsonMembers fields = shape.json.members();
    const JsonView label = member(fields, "label"), group = member(fields, "group_id");
    if (!label.is_string() && !label.number()) throw InputError{"has no label"};
    const JsonView stated = member(fields, "shape_type");
    const std::string type = stated.is_null() ? "polygon" : stated.string();
    Region region = shape_region(type, fields, annotations_.frame.size);
    if (!member(fields, "direction").is_null() && annotations_.warnings_if_moved.empty())
      annotations_.warnings_if_moved.emplace_back(
          "the direction of a LabelMe shape is kept, and does not follow the image");

    auto* rings = type == "polygon" && !group.is_null() ? std::get_if<MultiPolygon>(&region) : nullptr;
    const std::size_t index =
        rings == nullptr ? objects_.size()
                         : groups_.try_emplace({label.string(), group.string()}, objects_.size()).first->second;
    if (index == objects_.size()) {
      objects_.push_back(
          {.category = unlisted({.name = label.string()}), .region = std::move(region), .record = index});
      objects_.back().native = LabelMeObject{text_, type};
    } else {
      std::get<MultiPolygon>(objects_[index].region).push_back(std::move(rings->front()));
    }
    objects_[index].has_attributes |= shape_has_attributes(fields);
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

Annotations parse_labelme(std::string text, std::string_view origin, const EncodedImage& image, bool in_stored_frame) {
  std::size_t shapes_begun = 0;
  try {
    LabelMeFile file{std::make_shared<const std::string>(std::move(text))};
    file.root = JsonView::parse(*file.text);
    const JsonMembers root = file.root.members();
    if (!member(root, "shapes").is_array()) throw InputError{"has no list of shapes, so it is not LabelMe's"};
    Annotations annotations = Annotations::of_objects(labelme_frame(root, image, in_stored_frame));
    ShapeReader reader{file.text, annotations};
    for (const JsonView shape : member(root, "shapes").elements()) reader.read({shape, shapes_begun++});
    reader.finish();
    annotations.other_records = count_true_flags(member(root, "flags"));
    annotations.hash = hash_of(*file.text);
    annotations.native = std::move(file);
    return annotations;
  } catch (const InputError& error) {
    throw InputError{shapes_begun == 0 ? fmt::format("{}: {}", origin, error.what())
                                       : fmt::format("{}: shape {}: {}", origin, shapes_begun, error.what())};
  }
}

}  // namespace augmill
