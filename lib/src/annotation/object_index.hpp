#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <map>
#include <optional>
#include "annotation/object.hpp"

namespace augmill {

// A k-d tree of the boxes of an image's objects, so that a tile finds its own without looking at the others.
class ObjectIndex {
 public:
  explicit ObjectIndex(std::span<const Object> objects);

  // Those of the indexed `objects` whose boxes reach into the window, in order. A large object is cut to the window's
  // neighbourhood, with its visibility lowered to match, so that a tile costs only its own part of the object.
  [[nodiscard]] std::vector<Object> query(std::span<const Object> objects, const Box& window) const;

 private:
  struct Edges {
    double left, top, right, bottom;

    static Edges of(const Box& box) { return {box.x, box.y, box.x + box.width, box.y + box.height}; }
    [[nodiscard]] Edges with(const Edges& other) const;
    [[nodiscard]] bool reaches(const Box& window) const;
  };
  // The root of a subtree stands in its middle.
  struct Node {
    std::size_t object;
    Edges own, subtree;
  };

  // What makes a large object quick to cut.
  struct Large {
    Object without_region;
    double area = 0;
    std::vector<Rect> stretches;               // Of an RleMask.
    std::vector<std::vector<Edges>> outlines;  // For each ring, a binary heap of the bounds of its runs of points.
  };

  static std::optional<Large> index_large(const Object& object);
  static Edges index_outline(std::span<const Point> points, std::size_t node, std::vector<Edges>& tree);
  static void trace_near(std::span<const Point> points, std::size_t node, std::span<const Edges> tree,
                         const Box& window, Ring& out);
  static std::optional<Object> cut(const Large& large, const Region& region, const Box& window);
  static void arrange(std::span<Node> nodes);
  static void search(std::span<const Node> nodes, const Box& window, std::vector<std::size_t>& found);

  std::vector<Node> nodes_;
  std::map<std::size_t, Large> large_;
};

}  // namespace augmill
