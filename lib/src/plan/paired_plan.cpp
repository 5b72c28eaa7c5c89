#include "plan/plan.hpp"

#include <cmath>

#include "util/overloaded.hpp"

namespace augmill {
namespace {

class Enlarger {
 public:
  Enlarger(int factor, int channels) : factor_(factor), channels_(channels) {}

  void operator()(Crop crop) {
    for (int* length : {&crop.rect.x, &crop.rect.y, &crop.rect.width, &crop.rect.height}) *length *= factor_;
    stages.emplace_back(crop);
  }
  void operator()(Pad pad) {
    for (int* length : {&pad.left, &pad.top, &pad.right, &pad.bottom}) *length *= factor_;
    pad.border = suited(pad.border);
    stages.emplace_back(pad);
  }
  void operator()(Orient orient) { stages.emplace_back(orient); }
  void operator()(Resample resample) {
    for (Box& box = resample.source; double* length : {&box.x, &box.y, &box.width, &box.height}) *length *= factor_;
    resample.size = enlarged(resample.size);
    stages.emplace_back(resample);
  }
  void operator()(const Warp& warp) {
    stages.emplace_back(Warp{enlarged(warp.output_to_input), enlarged(warp.size), warp.sampling, suited(warp.border)});
  }
  void operator()(const WarpChain& chain) {
    for (const Warp& warp : chain.warps) (*this)(warp);
  }
  void operator()(const Recolor& /*recolor*/) {}
  void operator()(const SeparableFilter& /*filter*/) {}
  void operator()(const Effect& /*effect*/) {}

  std::vector<Stage> stages;

 private:
  [[nodiscard]] Size enlarged(Size size) const { return {size.width * factor_, size.height * factor_}; }
  [[nodiscard]] Point enlarged(Point point) const { return {point.x * factor_, point.y * factor_}; }

  [[nodiscard]] Map enlarged(Map map) const {
    std::visit(
        Overloaded{
            [&](Homography& homography) {
              for (const int entry : {2, 5}) homography.m[entry] *= factor_;
              for (const int entry : {6, 7}) homography.m[entry] /= factor_;
            },
            [&](ElasticMap& elastic) { elastic = {elastic.key, elastic.alpha * factor_, elastic.sigma * factor_}; },
            [&](GridMap& grid) {
              for (auto* knots : {&grid.x.output, &grid.x.input, &grid.y.output, &grid.y.input})
                for (double& knot : *knots) knot *= factor_;
            },
            [&](SplineMap& spline) {
              spline.spacing = enlarged(spline.spacing);
              spline.origin = enlarged(spline.origin);
              for (Point& shift : spline.shifts) shift = enlarged(shift);
            },
            [&](LensMap& lens) { lens = {enlarged(lens.centre), enlarged(lens.focal), lens.k1, lens.k2}; },
        },
        map);
    return map;
  }

  [[nodiscard]] Border suited(Border border) const {
    if (const auto [red, green, blue] = border.value; channels_ != 3)
      border.value.fill(static_cast<std::uint8_t>(
          std::lround(gray_weights[0] * red + gray_weights[1] * green + gray_weights[2] * blue)));
    return border;
  }

  int factor_, channels_;
};

}  // namespace

Plan paired_plan(const Plan& plan, Shape paired) {
  Enlarger enlarger{paired.size.width / plan.input.size.width, paired.channels};
  for (const Stage& stage : plan.stages) std::visit(enlarger, stage);
  return {paired, std::move(enlarger.stages)};
}

}  // namespace augmill
