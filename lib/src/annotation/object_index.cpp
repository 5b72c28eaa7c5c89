#include "annotation/object_index.hpp"

#include <algorithm>

namespace augmill {

ObjectIndex::ObjectIndex(std::span<const Object> objects) {
  nodes_.reserve(objects.size());
  for (const Object& object : objects) {
    const Box box = box_of(object.region);
    nodes_.push_back({nodes_.size(), {box.x, box.y, box.x + box.width, box.y + box.height}, {}});
  }
  arrange(nodes_);
}

std::vector<std::size_t> ObjectIndex::touching(const Box& window) const {
  std::vector<std::size_t> found;
  search(nodes_, window, found);
  std::ranges::sort(found);
  return found;
}

void ObjectIndex::arrange(std::span<Node> nodes) {
  if (nodes.empty()) return;
  Edges all = nodes.front().own;
  for (const Node& node : nodes)
    all = {std::min(all.left, node.own.left), std::min(all.top, node.own.top), std::max(all.right, node.own.right),
           std::max(all.bottom, node.own.bottom)};
  const bool is_wide = all.right - all.left > all.bottom - all.top;
  const std::size_t middle = nodes.size() / 2;
  std::ranges::nth_element(nodes, nodes.begin() + std::ssize(nodes) / 2, {}, [&](const Node& node) {
    return is_wide ? node.own.left + node.own.right : node.own.top + node.own.bottom;
  });
  nodes[middle].subtree = all;
  arrange(nodes.first(middle));
  arrange(nodes.subspan(middle + 1));
}

void ObjectIndex::search(std::span<const Node> nodes, const Box& window, std::vector<std::size_t>& found) {
  const auto reaches = [&](const Edges& edges) {
    return edges.left < window.x + window.width && window.x < edges.right && edges.top < window.y + window.height &&
           window.y < edges.bottom;
  };
  const std::size_t middle = nodes.size() / 2;
  if (nodes.empty() || !reaches(nodes[middle].subtree)) return;
  if (reaches(nodes[middle].own)) found.push_back(nodes[middle].object);
  search(nodes.first(middle), window, found);
  search(nodes.subspan(middle + 1), window, found);
}

}  // namespace augmill
