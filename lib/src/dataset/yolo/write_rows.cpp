#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <unordered_set>
#include <utility>

#include "annotation/oriented_box.hpp"
#include "dataset/yolo/rows.hpp"
#include "util/overloaded.hpp"

namespace augmill {
namespace {

constexpr long long million = 1'000'000;

// Without a flag, only a negative value says that a keypoint is absent, and Ultralytics refuses any below -0.01.
constexpr std::string_view absent_point = " -0.001 -0.001";

class RowWriter {
 public:
  explicit RowWriter(Size size) : size_(size) {}

  std::string fields_of(const Object& object, int keypoint_fields) && {
    std::visit(
        Overloaded{[&](const Box& box) { add(box); }, [&](const MultiPolygon& rings) { add(joined(rings)); },
                   [&](const OrientedBox& corners) { add(corners); }, [&](const auto&) { add(box_of(object.region)); }},
        object.region);
    for (const Keypoint& keypoint : object.keypoints) {
      if (keypoint.visibility == 0 && keypoint_fields == 2)
        text_ += absent_point;
      else
        add({&keypoint.at, 1});
      if (keypoint_fields == 3) fmt::format_to(std::back_inserter(text_), " {}", keypoint.visibility);
    }
    return std::move(text_);
  }

 private:
  static long long millionths(double pixels, int side) { return std::llround(pixels / side * million); }

  void add(long long value) {
    fmt::format_to(std::back_inserter(text_), " {}{}.{:06}", value < 0 ? "-" : "", std::abs(value) / million,
                   std::abs(value) % million);
  }

  void add(std::span<const Point> points) {
    for (const Point point : points) {
      add(millionths(point.x, size_.width));
      add(millionths(point.y, size_.height));
    }
  }

  // The size gives way, so that the edges that a reader computes from the printed numbers lie within 0 and 1.
  void add(const Box& box) {
    const long long x = millionths(centre_of(box).x, size_.width), y = millionths(centre_of(box).y, size_.height);
    add(x);
    add(y);
    add(std::min({millionths(box.width, size_.width), 2 * x, 2 * (million - x)}));
    add(std::min({millionths(box.height, size_.height), 2 * y, 2 * (million - y)}));
  }

  Size size_;
  std::string text_;
};

// Ultralytics skips an image that has a box larger than itself, or one whose centre lies outside.
void cut_to_image(Object& object, Annotations& annotations) {
  constexpr double slack = 1.005;
  auto* box = std::get_if<OrientedBox>(&object.region);
  if (box == nullptr) return;
  const Size size = annotations.frame.size;
  const Box extent = bounds(*box);
  const Point centre = centre_of(extent);
  if (centre == clamped(centre, size) && extent.width <= slack * size.width && extent.height <= slack * size.height)
    return;
  const MultiPolygon seen = clipped(Ring(box->begin(), box->end()), corners_of(to_box(whole(size))));
  if (seen.empty()) return;
  *box = no_larger_than(size, refitted(seen, axes_of(*box)));
  object.changed = true;
  annotations.repair("clipped_to_picture");
}

// Ultralytics skips an image whose file has both kinds. It makes the same box again of a box's corners.
void write_boxes_as_polygons(Annotations& annotations) {
  const auto is_polygon = [](const Object& object) { return std::holds_alternative<MultiPolygon>(object.region); };
  if (std::ranges::none_of(annotations.objects, is_polygon)) return;
  for (Object& object : annotations.objects)
    if (const auto* box = std::get_if<Box>(&object.region)) {
      object.region = MultiPolygon{corners_of(*box)};
      object.changed = true;
      annotations.repair("box_made_polygon");
    }
}

}  // namespace

std::string format_yolo_rows(Annotations& annotations, int keypoint_fields) {
  write_boxes_as_polygons(annotations);
  for (Object& object : annotations.objects) {
    cut_to_image(object, annotations);
    if (std::exchange(object.score, std::nullopt)) annotations.lose("score");
  }
  std::string text;
  std::unordered_set<std::string> seen;
  std::erase_if(annotations.objects, [&](const Object& object) {
    const auto* row = std::any_cast<YoloRow>(&object.native);
    std::string line = std::to_string(object.category->id.value());
    line += row != nullptr && !object.changed ? row->fields
                                              : RowWriter{annotations.frame.size}.fields_of(object, keypoint_fields);
    const bool is_duplicate = !seen.insert(line).second;
    if (is_duplicate)
      annotations.drop("duplicate");
    else
      (text += line) += '\n';
    return is_duplicate;
  });
  if (keypoint_fields == 2 && text.find(absent_point) != std::string::npos)
    annotations.warn(
        "absent keypoints are written as -0.001; older versions of Ultralytics need a kpt_shape of [K, 3] instead");
  return text;
}

}  // namespace augmill
