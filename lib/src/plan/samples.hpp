#pragma once

#include <concepts>
#include <string>

#include "plan/plan.hpp"

// What the samples of a deep image allow.

namespace augmill {

inline constexpr int max_channels = 64;

// How far the intensities 0 and 255 of a recipe lie apart, in a type's own units.
double range_of(SampleType type);

// For the limit on pixels: a pixel counts once for every four samples, begun.
inline int pixel_weight(Shape shape) { return (shape.planes() + 3) / 4; }

// For messages: "16-bit gray", "8-bit RGB with alpha", "5 channels of float32".
std::string describe_samples(Shape shape);

// Throws InputError for a deep image.
void require_eight_bits(Shape shape);

template <class Type, class... Types>
concept OneOf = (std::same_as<Type, Types> || ...);

// The effects that take any samples. The others are for 8-bit gray and RGB alone.
template <class Type>
concept DeepEffect = OneOf<Type, Convolve, Median, ContrastAboutMean, Equalize, AutoContrast, GaussianNoise,
                           SaltAndPepper, Erase, ResolutionLoss, Scatter, Speckle, GradientOverlay>;

// Whether the stage has a meaning for these samples, and can be run on them at their own depth.
bool can_run(const Stage& stage, Shape input);

}  // namespace augmill
