#include "annotation/convert.hpp"

#include <algorithm>
#include <utility>

#include "annotation/oriented_box.hpp"
#include "annotation/raster.hpp"

namespace augmill {
namespace {

// Four points stay as they are, as DOTA and YOLO take any quadrangle.
OrientedBox oriented_box_of(const MultiPolygon& rings) {
  if (rings.size() != 1 || rings.front().size() != 4) return least_rectangle(rings);
  return {rings[0][0], rings[0][1], rings[0][2], rings[0][3]};
}

class Converter {
 public:
  Converter(Annotations& annotations, const Capacity& capacity) : annotations_(annotations), capacity_(capacity) {}

  // Why the object cannot be held at all; empty if it can.
  [[nodiscard]] std::string_view reason_to_drop(const Object& object) const {
    if (!(capacity_.boxes || capacity_.polygons || capacity_.oriented_boxes)) return "not_held";
    if (object.crowd && !capacity_.crowds) return "crowd";
    if (object.parent && !capacity_.native) return "part";
    return std::holds_alternative<Polylines>(object.region) && !capacity_.lines ? "line_or_point" : "";
  }

  void convert(Object& object) {
    if (auto region = std::visit([&](const auto& shape) { return nearest(shape); }, object.region)) {
      object.region = std::move(*region);
      object.changed = true;
    }
    if (!capacity_.keypoints && !object.keypoints.empty()) {
      if (std::ranges::any_of(object.keypoints, [](const Keypoint& point) { return point.visibility > 0; }))
        annotations_.lose("keypoints");
      object.keypoints.clear();
      object.changed = true;
    }
    if (!capacity_.scores && std::exchange(object.score, std::nullopt)) annotations_.lose("score");
    if (!capacity_.difficult && std::exchange(object.difficult, false)) annotations_.lose("difficult");
    if (!capacity_.native && std::exchange(object.has_attributes, false)) annotations_.lose("attributes");
  }

 private:
  // Each gives nothing where the shape can stay.
  static std::optional<Region> nearest(const Polylines& /*lines*/) { return std::nullopt; }

  std::optional<Region> nearest(const Box& box) {
    if (capacity_.boxes) return std::nullopt;
    if (!capacity_.polygons) return oriented_box_of({corners_of(box)});
    annotations_.warn("objects that have only a box are written as rectangular polygons");
    return MultiPolygon{corners_of(box)};
  }

  std::optional<Region> nearest(const MultiPolygon& rings) {
    if (capacity_.polygons) return std::nullopt;
    if (!capacity_.oriented_boxes || rings.size() > 1 || rings.front().size() != 4) annotations_.lose("polygon");
    return simplest(rings);
  }

  std::optional<Region> nearest(const RleMask& rle) {
    if (capacity_.rle) return std::nullopt;
    annotations_.lose("pixel_mask");
    if (capacity_.polygons) return trace_polygons(rle);
    return capacity_.oriented_boxes ? simplest(trace_polygons(rle)) : bounds(rle);
  }

  std::optional<Region> nearest(const OrientedBox& box) {
    if (capacity_.oriented_boxes) return std::nullopt;
    const Size size = annotations_.frame.size;
    MultiPolygon inside{Ring(box.begin(), box.end())};
    if (!std::ranges::all_of(box, [&](Point corner) { return corner == clamped(corner, size); }))
      if (MultiPolygon cut = clipped(inside.front(), corners_of(to_box(whole(size)))); !cut.empty())
        inside = std::move(cut);
    if (capacity_.polygons) return inside;
    annotations_.lose("orientation");
    return bounds(inside);
  }

  [[nodiscard]] Region simplest(const MultiPolygon& rings) const {
    if (capacity_.oriented_boxes) return no_larger_than(annotations_.frame.size, oriented_box_of(rings));
    return bounds(rings);
  }

  Annotations& annotations_;
  const Capacity& capacity_;
};

}  // namespace

void convert(Annotations& annotations, const Capacity& capacity) {
  Converter converter{annotations, capacity};
  for (Object& object : std::exchange(annotations.objects, {})) {
    if (const std::string_view reason = converter.reason_to_drop(object); !reason.empty()) {
      annotations.drop(reason);
      continue;
    }
    converter.convert(object);
    annotations.objects.push_back(std::move(object));
  }
  for (; !capacity.native && annotations.other_records > 0; --annotations.other_records)
    annotations.lose("image_record");
}

}  // namespace augmill
