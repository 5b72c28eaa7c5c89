#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "plan/sampled_plan.hpp"

// All that labels need to know of a Plan: the stages that displace pixels, each as one map.

namespace augmill {

// The image that labels were made on.
struct Frame {
  Size size;
  Orient orientation;
};

// How a stage gets the value of an output pixel.
enum class SamplingKind : std::uint8_t { copy, resize, resize_nearest, warp, warp_nearest };

struct GeometricStep {
  Map output_to_input;
  Size from, to;
  SamplingKind sampling = SamplingKind::copy;
  FillMode fill = FillMode::constant;
  std::string_view id;  // The id of the recipe's step, in the SampledPlan.
};

struct TransformChain {
  Size from, to;
  std::vector<GeometricStep> steps;  // None leaves every pixel in its place.
};

TransformChain chain_of(const Frame& frame, const SampledPlan& sampled);
// Of the stages from `first` to before `end`.
TransformChain chain_of(const Frame& frame, const SampledPlan& sampled, std::size_t first, std::size_t end);

// Whether the image, at the centre of each step, ends as its own mirror image.
bool mirrors(const TransformChain& chain);

// The border of a stage whose input has `size`, if it shows enough of the image again for an object to be seen in it.
Border* repeating_border(Stage& stage, Size size);

// Whether a border shows any of the image again.
bool repeats_pixels(const TransformChain& chain);

}  // namespace augmill
