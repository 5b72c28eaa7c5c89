#pragma once

#include <array>
#include <optional>
#include <vector>

#include "labels/geometry/ring.hpp"
#include "labels/geometry/route.hpp"

namespace augmill::labels {

// The area that an object covers, on its way along a Route.
struct Patch {
  Rings rings;  // None once it is all gone.
  bool convex = false;
  double share = 1;  // Of the area that it began with.
};

// Takes points and areas forwards through one Move, which must outlive it.
class Passage {
 public:
  explicit Passage(const Move& move);

  // Nothing if the point leaves the picture.
  [[nodiscard]] std::optional<Point> land(Point point) const;

  // Clips what leaves the picture.
  void carry(Patch& patch) const;

  // What becomes of a direction at a point, with its length.
  [[nodiscard]] Point turn(Point vector, Point at) const;

  // Null if the map bends lines.
  [[nodiscard]] const Homography* straight() const { return forwards_ ? &*forwards_ : nullptr; }

 private:
  // A convex part of the input that the output shows. A perspective map has one on each side of its horizon.
  struct Window {
    std::array<HalfPlane, 4> sides;
    Ring outline;
  };

  void carry_straight(Patch& patch) const;
  void carry_bent(Patch& patch) const;

  const Move* move_;
  std::optional<Homography> forwards_;
  std::vector<Window> windows_;
};

// Clips a patch to a picture.
void clip_to(Size size, Patch& patch);

}  // namespace augmill::labels
