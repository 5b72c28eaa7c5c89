#include "cpu/execute.hpp"

#include "cpu/effects.hpp"
#include "cpu/stages.hpp"
#include "util/overloaded.hpp"

namespace augmill {

Pixels execute(const Stage& stage, Pixels input, int channels, PixelBuffer& output, Precision precision) {
  Pixels result;
  const auto fresh = [&] { return result = output.reshape(shape_after(stage, {input.size, channels}).size); };
  std::visit(Overloaded{
                 [&](const Crop& crop) { result = input.crop(crop.rect); },
                 [&](const Pad& pad) { cpu::pad(pad, input, fresh()); },
                 [&](const Orient& orient) { cpu::orient(orient, input, fresh()); },
                 [&](const Resample& resample) { cpu::resample(resample, input, fresh()); },
                 [&](const Warp& warp) { cpu::warp({&warp, 1}, input, fresh(), precision); },
                 [&](const WarpChain& chain) { cpu::warp(chain.warps, input, fresh(), precision); },
                 [&](const Recolor& recolor) { cpu::recolor(recolor.maps, input, fresh(), precision); },
                 [&](const SeparableFilter& filter) { cpu::filter(filter, input, fresh()); },
                 [&](const Effect& effect) {
                   std::visit([&](const auto& one) { cpu::apply_effect(one, {input, fresh(), channels}); }, effect);
                 },
             },
             stage);
  return result;
}

}  // namespace augmill
