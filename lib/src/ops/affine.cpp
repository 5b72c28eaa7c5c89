#include <algorithm>
#include <cmath>

#include "ops/common.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct AffineOp final : Operator {
  Range scale{1}, scale_x{1}, scale_y{1}, shear_x{0}, shear_y{0}, rotate{0};
  Range translate_x{0}, translate_y{0}, shift_x{0}, shift_y{0};
  bool expand = false, trim = false, contain = false;
  std::vector<double> matrix;
  WarpOptions options;

  Declaration declare() override {
    constexpr Limits factor{0.001, 1000}, shear{-89, 89}, fraction{-100, 100}, pixels = Limits::whole(-1e6, 1e6);
    return {
        .summary = "Scales, shears and rotates the image about its centre, and then translates it.",
        .example = R"("rotate": [15, 25], "scale": [0.8, 0.9])",
        .parameters = options.after({
            {"scale", &scale, "The scale factor for both axes. Values above 1 enlarge the image.", factor},
            {"scale_x", &scale_x, "The horizontal scale factor.", factor},
            {"scale_y", &scale_y, "The vertical scale factor.", factor},
            {"shear_x", &shear_x, "The horizontal shear, in degrees. Positive values move the bottom to the right.",
             shear},
            {"shear_y", &shear_y, "The vertical shear, in degrees. Positive values move the right side down.", shear},
            {"rotate", &rotate, "The rotation, in degrees counter-clockwise.", {-3600, 3600}},
            {"translate_x", &translate_x, "The shift to the right, as a fraction of the width.", fraction},
            {"translate_y", &translate_y, "The shift downward, as a fraction of the height.", fraction},
            {"shift_x", &shift_x, "The shift to the right, in pixels.", pixels},
            {"shift_y", &shift_y, "The shift downward, in pixels.", pixels},
            {"expand", &expand, "Resize the canvas to hold the whole transformed image, not counting the shift."},
            {"trim", &trim, "Crop the result to the largest size that shows no fill, not counting the shift."},
            {"contain", &contain, "Do as `expand` does, and then resize the result to the original size."},
            {"matrix",
             NumberList{&matrix, 8},
             "An explicit transform, [a0, a1, a2, b0, b1, b2, c0, c1]. Output pixel (x, y) is read from ((a0 x + a1 y "
             "+ a2) / k, (b0 x + b1 y + b2) / k), where k = c0 x + c1 y + 1.",
             {-1e9, 1e9}},
        }),
        .alternatives = {{{{"scale"}, {"scale_x", "scale_y"}}},
                         {{{"translate_x", "translate_y"}, {"shift_x", "shift_y"}}},
                         {{{"expand"}, {"trim"}, {"contain"}}},
                         {{{"scale", "scale_x", "scale_y", "shear_x", "shear_y", "rotate", "translate_x", "translate_y",
                            "shift_x", "shift_y", "expand", "trim", "contain"},
                           {"matrix"}}}}};
  }

  [[nodiscard]] std::optional<ValidationError> validate() const override {
    if (matrix.empty() || !is_flat(given_map())) return std::nullopt;
    return ValidationError{"matrix",
                           "the matrix is singular, so it would show only one line or one point of the image"};
  }

  void lower(PlanBuilder& builder) const override {
    if (matrix.empty())
      compose(builder);
    else
      options.warp(builder, from_index_grid(given_map()), builder.size());
  }

  [[nodiscard]] Homography given_map() const {
    Homography map;
    std::ranges::copy(matrix, map.m.begin());
    return map;
  }

  // Decimal entries seldom cancel exactly, so the determinant is judged against its own terms.
  static bool is_flat(const Homography& map) {
    const auto& m = map.m;
    double determinant = 0, terms = 0;
    for (const double term : {m[0] * m[4] * m[8], m[1] * m[5] * m[6], m[2] * m[3] * m[7], -m[2] * m[4] * m[6],
                              -m[1] * m[3] * m[8], -m[0] * m[5] * m[7]}) {
      determinant += term;
      terms += std::abs(term);
    }
    return std::abs(determinant) <= 1e-12 * std::max(1.0, terms) || !from_index_grid(map).inverse();
  }

  void compose(PlanBuilder& builder) const {
    const Point zoom = builder.draw_axes(scale, scale_x, scale_y);
    const Point slant{std::tan(radians(builder.draw(shear_x))), std::tan(radians(builder.draw(shear_y)))};
    const auto [cos, sin] = unit_vector(builder.draw(rotate));
    const Homography forward = Homography{{cos, sin, 0, -sin, cos, 0, 0, 0, 1}} *
                               Homography{{1, 0, 0, slant.y, 1, 0, 0, 0, 1}} *
                               Homography{{1, slant.x, 0, 0, 1, 0, 0, 0, 1}} * Homography::scaling(zoom.x, zoom.y);
    const auto backward = forward.inverse();
    if (!backward) builder.fail("the transform is singular, so it would flatten the image to a line or a point");

    const double w = builder.size().width, h = builder.size().height;
    const Point move = shift_x ? Point{builder.draw(shift_x), builder.draw(shift_y)}
                               : Point{builder.draw(translate_x) * w, builder.draw(translate_y) * h};
    const auto& m = forward.m;
    const Point outer{std::abs(m[0]) * w + std::abs(m[1]) * h, std::abs(m[3]) * w + std::abs(m[4]) * h};
    const Point sides = expand ? outer : trim ? inner_sides(*backward, w, h) : Point{w, h};
    const Size size = expand || trim ? builder.checked_size(sides.x, sides.y) : builder.size();
    const Homography unsqueeze = contain ? Homography::scaling(outer.x / w, outer.y / h) : Homography{};
    options.warp(builder,
                 Homography::translation(w / 2, h / 2) * *backward * unsqueeze *
                     Homography::translation(-size.width / 2.0 - move.x, -size.height / 2.0 - move.y),
                 size);
  }

  // The x by y of most area whose corners come from inside the image: a x + b y <= w, and c x + d y <= h. It is the
  // best for one of the two bounds, if that meets the other, or else where they cross. Rounded down.
  static Point inner_sides(const Homography& backward, double w, double h) {
    const double a = std::abs(backward.m[0]), b = std::abs(backward.m[1]);
    const double c = std::abs(backward.m[3]), d = std::abs(backward.m[4]);
    const double slack = 1 + 1e-9, mixed = a * d + b * c;
    const Point best = w * mixed <= 2 * h * a * b * slack ? Point{w / (2 * a), w / (2 * b)}
                       : h * mixed <= 2 * w * c * d * slack
                           ? Point{h / (2 * c), h / (2 * d)}
                           : Point{(w * d - h * b) / (a * d - b * c), (h * a - w * c) / (a * d - b * c)};
    return {std::floor(best.x * slack), std::floor(best.y * slack)};
  }
};

}  // namespace

std::unique_ptr<Operator> make_affine() { return std::make_unique<AffineOp>(); }

}  // namespace augmill::ops
