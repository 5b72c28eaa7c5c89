#include <array>
#include <cstddef>
#include <numeric>
#include <string_view>
#include <vector>

#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct HeStainOp final : Operator {
  Range scale{0.7, 1.3}, shift{-0.2, 0.2};
  // Ruifrok and Johnston, Analytical and Quantitative Cytology and Histology 23, 2001.
  std::vector<double> hematoxylin{0.65, 0.7, 0.29}, eosin{0.07, 0.99, 0.11};
  bool background = false;

  Declaration declare() override {
    return {
        .summary =
            "Separates a histology image into hematoxylin and eosin, and changes the amount of each stain. A colour "
            "that is neither stain is lost. A gray image is not changed.",
        .example = R"("scale": [1.2, 1.4])",
        .parameters = {
            {"scale", &scale, "The factor for a stain's amount, drawn for each stain.", {0, 10}},
            {"shift", &shift, "The optical density that is then added, drawn for each stain.", {-1, 1}},
            {"hematoxylin",
             NumberList{&hematoxylin, 3},
             "Hematoxylin's optical density in red, green and blue.",
             {0, 10}},
            {"eosin", NumberList{&eosin, 3}, "Eosin's optical density in red, green and blue.", {0, 10}},
            {"background", &background, "Also changes the amounts in pixels that are at least 85% as bright as white."},
        }};
  }

  static std::array<double, 2> draw_for_each_stain(PlanBuilder& builder, std::string_view name, const Range& range) {
    const std::array values{pick(builder.key(name).with(0), range), pick(builder.key(name).with(1), range)};
    if (range.low != range.high) builder.record(name, std::vector(values.begin(), values.end()));
    return values;
  }

  void lower(PlanBuilder& builder) const override {
    const auto scales = draw_for_each_stain(builder, "scale", scale),
               shifts = draw_for_each_stain(builder, "shift", shift);
    if (builder.gray()) return;
    const auto product = [](const std::vector<double>& one, const std::vector<double>& other) {
      return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
    };
    const double hh = product(hematoxylin, hematoxylin), he = product(hematoxylin, eosin), ee = product(eosin, eosin);
    const double determinant = hh * ee - he * he;
    if (determinant <= 1e-4 * hh * ee)
      builder.fail("hematoxylin and eosin have the same colour, so they cannot be separated");

    DensityMix mix{.bright_from = background ? 256 : 0.85 * 255};
    for (std::size_t from = 0; from < 3; ++from) {
      // The amounts of the stains that best explain a unit of density in this channel, by least squares.
      const double h = (ee * hematoxylin[from] - he * eosin[from]) / determinant;
      const double e = (hh * eosin[from] - he * hematoxylin[from]) / determinant;
      for (std::size_t to = 0; to < 3; ++to) {
        mix.dark[to][from] = scales[0] * h * hematoxylin[to] + scales[1] * e * eosin[to];
        mix.bright[to][from] = h * hematoxylin[to] + e * eosin[to];
      }
      mix.dark[from][3] = shifts[0] * hematoxylin[from] + shifts[1] * eosin[from];
    }
    builder.add(mix);
  }
};

}  // namespace

std::unique_ptr<Operator> make_he_stain() { return std::make_unique<HeStainOp>(); }

}  // namespace augmill::ops
