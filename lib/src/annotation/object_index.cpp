#include "annotation/object_index.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace augmill {

namespace {

constexpr std::size_t least_large = 512;  // Points or runs.
constexpr std::size_t leaf_points = 16;

}  // namespace

ObjectIndex::Edges ObjectIndex::Edges::with(const Edges& other) const {
  return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
          std::max(bottom, other.bottom)};
}

bool ObjectIndex::Edges::reaches(const Box& window) const {
  return left < window.x + window.width && window.x < right && top < window.y + window.height && window.y < bottom;
}

ObjectIndex::ObjectIndex(std::span<const Object> objects) {
  nodes_.reserve(objects.size());
  for (const Object& object : objects) {
    if (auto large = index_large(object)) large_.emplace(nodes_.size(), std::move(*large));
    nodes_.push_back({nodes_.size(), Edges::of(box_of(object.region)), {}});
  }
  arrange(nodes_);
}

std::vector<Object> ObjectIndex::query(std::span<const Object> objects, const Box& window) const {
  std::vector<std::size_t> places;
  search(nodes_, window, places);
  std::ranges::sort(places);
  std::vector<Object> found;
  for (const std::size_t place : places) {
    if (const auto large = large_.find(place); large == large_.end())
      found.push_back(objects[place]);
    else if (auto part = cut(large->second, objects[place].region, window))
      found.push_back(std::move(*part));
  }
  return found;
}

std::optional<ObjectIndex::Large> ObjectIndex::index_large(const Object& object) {
  Large large;
  if (const auto* rle = std::get_if<RleMask>(&object.region); rle != nullptr && rle->runs.size() >= least_large) {
    for_each_stretch(*rle, [&](Rect stretch) { large.stretches.push_back(stretch); });
    large.area = static_cast<double>(area(*rle));
  } else if (const auto* rings = std::get_if<MultiPolygon>(&object.region)) {
    std::size_t points = 0;
    for (const Ring& ring : *rings) points += ring.size();
    if (points < least_large) return std::nullopt;
    for (const Ring& ring : *rings)
      index_outline(ring, 1, large.outlines.emplace_back(4 * ring.size() / leaf_points + 4));
    large.area = area(*rings);
  }
  if (large.area == 0) return std::nullopt;
  large.without_region = object;
  large.without_region.region = Box{};
  return large;
}

// The two halves of a run share their middle point, so that every edge lies in one leaf.
ObjectIndex::Edges ObjectIndex::index_outline(std::span<const Point> points, std::size_t node,
                                              std::vector<Edges>& tree) {
  const std::size_t middle = points.size() / 2;
  return tree.at(node) = points.size() <= leaf_points + 1
                             ? Edges::of(bounds(points))
                             : index_outline(points.first(middle + 1), 2 * node, tree)
                                   .with(index_outline(points.subspan(middle), 2 * node + 1, tree));
}

// A run whose bounds miss the window becomes a straight line, which leaves the same points of the window inside.
void ObjectIndex::trace_near(std::span<const Point> points, std::size_t node, std::span<const Edges> tree,
                             const Box& window, Ring& out) {
  const std::size_t middle = points.size() / 2;
  if (!tree[node].reaches(window)) {
    out.push_back(points.back());
  } else if (points.size() <= leaf_points + 1) {
    out.insert(out.end(), points.begin() + 1, points.end());
  } else {
    trace_near(points.first(middle + 1), 2 * node, tree, window, out);
    trace_near(points.subspan(middle), 2 * node + 1, tree, window, out);
  }
}

// The margin keeps the edges that cutting leaves along its sides out of the tile.
std::optional<Object> ObjectIndex::cut(const Large& large, const Region& region, const Box& window) {
  const Box near{window.x - 1, window.y - 1, window.width + 2, window.height + 2};
  Object part = large.without_region;
  double kept = 0;
  if (const auto* rle = std::get_if<RleMask>(&region)) {
    const Rect rect = pixels_of(window, rle->size);
    std::vector<Rect> stretches;
    for (int x = rect.x; x < rect.right(); ++x) {
      auto at = std::ranges::partition_point(
          large.stretches, [&](Rect one) { return std::pair{one.x, one.bottom()} <= std::pair{x, rect.y}; });
      for (; at != large.stretches.end() && at->x == x && at->y < rect.bottom(); ++at)
        kept += stretches.emplace_back(intersection(*at, rect)).height;
    }
    part.region = rle_of(rle->size, stretches);
  } else {
    const std::array sides{HalfPlane{{1, 0}, -near.x}, HalfPlane{{-1, 0}, near.x + near.width},
                           HalfPlane{{0, 1}, -near.y}, HalfPlane{{0, -1}, near.y + near.height}};
    MultiPolygon pieces;
    for (auto tree = large.outlines.begin(); const Ring& ring : std::get<MultiPolygon>(region)) {
      Ring traced{ring.front()};
      trace_near(ring, 1, *tree++, near, traced);
      if (Ring piece = cut_convex(traced, sides); area(piece) > 1e-6) pieces.push_back(std::move(piece));
    }
    kept = area(pieces);
    part.region = std::move(pieces);
  }
  if (kept == 0) return std::nullopt;
  part.visibility *= std::min(1.0, kept / large.area);
  return part;
}

void ObjectIndex::arrange(std::span<Node> nodes) {
  if (nodes.empty()) return;
  Edges all = nodes.front().own;
  for (const Node& node : nodes) all = all.with(node.own);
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
  const std::size_t middle = nodes.size() / 2;
  if (nodes.empty() || !nodes[middle].subtree.reaches(window)) return;
  if (nodes[middle].own.reaches(window)) found.push_back(nodes[middle].object);
  search(nodes.first(middle), window, found);
  search(nodes.subspan(middle + 1), window, found);
}

}  // namespace augmill
