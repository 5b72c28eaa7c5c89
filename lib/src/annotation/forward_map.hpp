#pragma once

#include <array>
#include <optional>
#include <vector>

#include "annotation/polygon.hpp"
#include "annotation/rle_mapper.hpp"
#include "annotation/transform_chain.hpp"

namespace augmill {

// The area that an object covers, on its way along a TransformChain.
struct ClippedPolygon {
  MultiPolygon rings;  // None once it is all gone.
  bool convex = false;
  double visibility = 1;  // Of the area that it began with.
};

// Takes points and areas forwards through one GeometricStep, which must outlive it.
class ForwardMap {
 public:
  explicit ForwardMap(const GeometricStep& step);

  // Nothing if the point leaves the image.
  [[nodiscard]] std::optional<Point> map_point(Point point) const;

  // Clips what leaves the image.
  void map_polygon(ClippedPolygon& polygon) const;

  // What becomes of a direction at a point, with its length.
  [[nodiscard]] Point map_vector(Point vector, Point at) const;

  // Null if the map bends lines.
  [[nodiscard]] const Homography* homography() const { return forwards_ ? &*forwards_ : nullptr; }

 private:
  // A convex part of the input that the output shows. A perspective map has one on each side of its horizon.
  struct Window {
    std::array<HalfPlane, 4> sides;
    Ring polygon;
  };

  void map_projective(ClippedPolygon& polygon) const;
  void map_nonlinear(ClippedPolygon& polygon) const;
  void map_as_pixels(ClippedPolygon& polygon) const;
  [[nodiscard]] bool shows_whole(const Ring& ring) const;

  const GeometricStep* step_;
  std::optional<Homography> forwards_;
  std::vector<Window> windows_;
  mutable std::optional<RleMapper> pixels_;  // Made for the first polygon that needs it.
};

// Clips a polygon to an image.
void clip_to(Size size, ClippedPolygon& polygon);

// The factor by which all lengths grow; 0 if it depends on the place or the direction.
double scale_of(const TransformChain& chain);

// Takes a ring through a map that bends lines, with as many new points as keep it within a tenth of a pixel.
// The result may leave the image, and crosses itself where the map folds.
Ring warp_polygon(const Ring& ring, const GeometricStep& step);

}  // namespace augmill
