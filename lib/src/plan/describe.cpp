#include <fmt/format.h>

#include "plan/plan.hpp"
#include "util/overloaded.hpp"

namespace augmill {
namespace {

std::string words(Size size) { return fmt::format("{}x{}", size.width, size.height); }

std::string words(const Border& border) {
  constexpr std::array names{"constant", "nearest", "wrap", "mirror", "reflect"};
  return names.at(static_cast<std::size_t>(border.mode));
}

std::string words(const Crop& crop) {
  return fmt::format("crop {}+{}+{}", words(crop.rect.size()), crop.rect.x, crop.rect.y);
}

std::string words(const Pad& pad) {
  return fmt::format("pad {},{},{},{} {}", pad.left, pad.top, pad.right, pad.bottom, words(pad.border));
}

std::string words(const Orient& orient) {
  return fmt::format("orient{}{}{}", orient.transpose ? " transpose" : "", orient.flip_x ? " flip-x" : "",
                     orient.flip_y ? " flip-y" : "");
}

std::string words(const Resample& resample) {
  constexpr std::array names{"bilinear", "nearest", "bicubic", "lanczos3", "lanczos5"};
  return fmt::format("resample {} {}{}", words(resample.size), names.at(static_cast<std::size_t>(resample.kernel)),
                     resample.antialias ? "" : " aliased");
}

std::string words(const Warp& warp) {
  const char* kind =
      std::visit(Overloaded{[](const Homography& map) { return map.is_affine() ? "affine" : "perspective"; },
                            [](const ElasticMap&) { return "elastic"; }, [](const GridMap&) { return "grid"; },
                            [](const LensMap&) { return "lens"; }, [](const SplineMap&) { return "spline"; }},
                 warp.output_to_input);
  return fmt::format("{} {} {}{}", kind, words(warp.size), words(warp.border),
                     warp.sampling == Sampling::nearest ? " nearest-sampled" : "");
}

std::string words(const ColorMap& map) {
  return std::visit(Overloaded{[](const HsvShift&) { return "hsv"; }, [](const Lookup&) { return "lookup"; },
                               [](const ChannelMix&) { return "mix"; }},
                    map);
}

template <class Part>
std::string joined(const std::vector<Part>& parts) {
  std::string text;
  for (const Part& part : parts) text += (text.empty() ? "" : " + ") + words(part);
  return text;
}

std::string words(const WarpChain& chain) { return fmt::format("chain({})", joined(chain.warps)); }
std::string words(const Recolor& recolor) { return fmt::format("recolor({})", joined(recolor.maps)); }

std::string words(const SeparableFilter& filter) {
  return fmt::format("filter {}x{} {}", filter.x.size(), filter.y.size(), words(filter.border));
}

std::string words(const Effect& effect) {
  return std::visit([](const auto& one) { return std::string{one.name}; }, effect);
}

}  // namespace

const char* kind_of(const Stage& stage) {
  constexpr std::array kinds{"crop", "pad", "orient", "resample", "warp", "warp", "recolor", "filter", "effect"};
  static_assert(kinds.size() == std::variant_size_v<Stage>);
  return kinds.at(stage.index());
}

std::string describe(const Plan& plan) {
  std::string text = fmt::format("{}x{}", words(plan.input.size), plan.input.channels);
  for (const Stage& stage : plan.stages) text += " > " + std::visit([](const auto& one) { return words(one); }, stage);
  return text;
}

}  // namespace augmill
