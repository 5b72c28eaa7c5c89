#include "annotation/convert.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "annotation/oriented_box.hpp"
#include "annotation/raster.hpp"

namespace augmill {
namespace {

// Andrew's monotone chain. OpenCV 5 keeps its own in a module that nothing else here needs.
Ring convex_hull(Ring points) {
  std::ranges::sort(points, {}, [](Point point) { return std::pair{point.x, point.y}; });
  Ring hull;
  for (int half = 0; half < 2 && !points.empty(); ++half) {
    const std::size_t start = hull.size();
    for (const Point point : points) {
      while (hull.size() >= start + 2 && cross(hull.back() - hull.end()[-2], point - hull.back()) <= 0) hull.pop_back();
      hull.push_back(point);
    }
    hull.pop_back();  // The other half starts with it.
    std::ranges::reverse(points);
  }
  return hull;
}

// The least rectangle lies along an edge of the convex hull. cv::minAreaRect finds it in single precision.
OrientedBox least_rectangle(const MultiPolygon& rings) {
  Ring points;
  for (const Ring& ring : rings) points.insert(points.end(), ring.begin(), ring.end());
  if (rings.size() == 1 && points.size() == 4) return {points[0], points[1], points[2], points[3]};
  const MultiPolygon hull{convex_hull(std::move(points))};

  OrientedBox best;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t index = 0; index < hull[0].size(); ++index) {
    const Point edge = hull[0][(index + 1) % hull[0].size()] - hull[0][index];
    const OrientedBox box = refitted(hull, {edge, {}});
    if (const double size = area(Ring(box.begin(), box.end())); size < least * (1 - 1e-9)) {
      least = size;
      best = box;
    }
  }
  return best;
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
    if (!capacity_.polygons) return least_rectangle({corners_of(box)});
    annotations_.warn("an object that has only a box becomes a rectangle, which is not its shape");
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
    if (capacity_.oriented_boxes) return no_larger_than(annotations_.frame.size, least_rectangle(rings));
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
