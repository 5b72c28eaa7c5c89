#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "annotation/forward_map.hpp"
#include "annotation/oriented_box.hpp"
#include "augmill/recipe.hpp"

namespace augmill {

struct TransformResult {
  double visibility = 1;  // Of the object's area that remains. At 0, its region means nothing.
  int keypoints_lost = 0;
  bool mirrored = false;  // The keypoints have not been swapped.
};

// Cuts the lines where `map_point` gives nothing. Returns the fraction that remains.
double map_lines(Polylines& lines, const std::function<std::optional<Point>(Point)>& map_point);

// Takes the objects of one image along a TransformChain, which must outlive it.
class ObjectTransformer {
 public:
  ObjectTransformer(const TransformChain& chain, BoxRule box_rule);

  TransformResult apply(Object& object);

 private:
  // Each gives the visibility that remains. `axes` are two directions on the object, which turn with it.
  double transform_region(Box& box, Axes& axes);
  double transform_region(MultiPolygon& rings, Axes& axes);
  double transform_region(OrientedBox& box, Axes& axes);
  double transform_region(RleMask& rle, Axes& axes);
  double transform_region(Polylines& lines, Axes& axes);

  void map_polygon(ClippedPolygon& polygon, Axes& axes) const;
  [[nodiscard]] std::optional<Point> map_point(Point point) const;

  const TransformChain* chain_;
  BoxRule box_rule_;
  std::vector<ForwardMap> maps_;
  std::optional<RleMapper> pixels_;  // Made for the first rle.
  bool is_box_ = false;  // Of the current object. What is left of a box can mostly be clipped without Clipper.
};

}  // namespace augmill
