#include "ops/common.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct PerspectiveOp final : Operator {
  using Quad = std::array<Point, 4>;

  Range distortion{0.2};
  bool zoom = false;
  std::vector<Point> start_points, end_points;
  WarpOptions options;

  Declaration declare() override {
    constexpr Limits pixels{-1e9, 1e9};
    return {
        .summary = "Warps the image as if it were seen from another angle.",
        .example = R"("distortion": 0.5)",
        .parameters = options.after({
            {"distortion",
             &distortion,
             "Each corner moves inward by up to this fraction of half the width and half the height.",
             {0, 1}},
            {"zoom", &zoom, "Stretch the area between the moved corners over the whole image, so that no fill shows."},
            {"start_points", &start_points, "Four points of the input, in pixels.", pixels},
            {"end_points", &end_points, "The four points of the output to which `start_points` move, in pixels.",
             pixels},
        }),
        .alternatives = {{{{"distortion", "zoom"}, {"start_points", "end_points"}}}},
        .dependencies = {{"start_points", {"end_points"}}, {"end_points", {"start_points"}}}};
  }

  [[nodiscard]] std::optional<ValidationError> validate() const override {
    if (distortion || given_map()) return std::nullopt;
    const bool start_is_sound = Homography::between(quad(start_points), quad(start_points)).has_value();
    return ValidationError{start_is_sound ? "end_points" : "start_points",
                           "three of the points lie on one line, so no perspective fits them"};
  }

  void lower(PlanBuilder& builder) const override {
    const auto map = distortion ? drawn_map(builder) : given_map();
    if (!map) builder.fail("three of the corners lie on one line");
    options.warp(builder, *map, builder.size());
  }

  static Quad quad(const std::vector<Point>& points) { return {points[0], points[1], points[2], points[3]}; }

  [[nodiscard]] std::optional<Homography> given_map() const {
    const auto map = Homography::between(quad(end_points), quad(start_points));
    if (!map || !map->inverse()) return std::nullopt;
    return from_index_grid(*map);
  }

  // Clearly so, going clockwise. Sides are measured against the image's.
  static bool is_convex(const Quad& corners, Size size) {
    for (std::size_t i = 0; i < 4; ++i) {
      const Point a = corners[i], b = corners[(i + 1) % 4], c = corners[(i + 2) % 4];
      if ((b.x - a.x) * (c.y - b.y) - (b.y - a.y) * (c.x - b.x) < 1e-3 * size.width * size.height) return false;
    }
    return true;
  }

  // Past a distortion of 0.5 a corner can cross a diagonal, which would turn the image inside out: draw again.
  std::optional<Homography> drawn_map(PlanBuilder& builder) const {
    const double fraction = builder.draw(distortion), w = builder.size().width, h = builder.size().height;
    const Quad frame{{{0, 0}, {w, 0}, {w, h}, {0, h}}};
    for (RandomKey key = builder.key("corners");; key = key.with("again")) {
      Quad moved = frame;
      std::vector<double> moves;
      for (Point& corner : moved) {
        corner.x += moves.emplace_back(rounded(key.with(moves.size()).uniform() * fraction * (w / 2 - corner.x)));
        corner.y += moves.emplace_back(rounded(key.with(moves.size()).uniform() * fraction * (h / 2 - corner.y)));
      }
      if (!is_convex(moved, builder.size())) continue;
      builder.record("corner_moves", std::move(moves));
      return zoom ? Homography::between(frame, moved) : Homography::between(moved, frame);
    }
  }
};

}  // namespace

std::unique_ptr<Operator> make_perspective() { return std::make_unique<PerspectiveOp>(); }

}  // namespace augmill::ops
