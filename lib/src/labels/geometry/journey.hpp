#pragma once

#include <optional>
#include <vector>

#include "augmill/recipe.hpp"
#include "labels/geometry/oriented.hpp"
#include "labels/geometry/passage.hpp"

namespace augmill::labels {

struct Arrival {
  double share = 1;  // Of the object's area that remains. At 0, its region means nothing.
  int keypoints_lost = 0;
  bool mirrored = false;  // The keypoints have not been swapped.
};

// Takes the objects of one picture along a Route, which must outlive it.
class Journey {
 public:
  Journey(const Route& route, BoxRule box_rule);

  Arrival take(Object& object);

 private:
  // Each gives the share that remains. `axes` are two directions on the object, which turn with it.
  double take_region(Box& box, Axes& axes);
  double take_region(Rings& rings, Axes& axes);
  double take_region(OrientedBox& box, Axes& axes);
  double take_region(Bitmap& bitmap, Axes& axes);

  void carry(Patch& patch, Axes& axes) const;
  [[nodiscard]] std::optional<Point> land(Point point) const;

  const Route* route_;
  BoxRule box_rule_;
  std::vector<Passage> passages_;
  std::optional<PixelMap> pixels_;  // Made for the first bitmap.
};

}  // namespace augmill::labels
