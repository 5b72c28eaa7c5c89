#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "annotation/object.hpp"

namespace augmill {

// A k-d tree of the boxes of an image's objects, so that a tile finds its own without looking at the others.
class ObjectIndex {
 public:
  explicit ObjectIndex(std::span<const Object> objects);

  // The places of the objects whose boxes reach into the window, in order.
  [[nodiscard]] std::vector<std::size_t> touching(const Box& window) const;

 private:
  struct Edges {
    double left, top, right, bottom;
  };
  // The root of a subtree stands in its middle.
  struct Node {
    std::size_t object;
    Edges own, subtree;
  };

  static void arrange(std::span<Node> nodes);
  static void search(std::span<const Node> nodes, const Box& window, std::vector<std::size_t>& found);

  std::vector<Node> nodes_;
};

}  // namespace augmill
