#pragma once

#include <span>
#include <vector>

#include "image/planes.hpp"
#include "plan/plan.hpp"

// The CPU's primitives for deep images. They know nothing of alpha, and do not clip: execute.cpp sees to both.

namespace augmill::cpu::deep {

// `fill` is the sample of a constant border.
Plane pad(const Pad& stage, const Plane& in, float fill);
Plane orient(const Orient& stage, const Plane& in);
Plane filter(const SeparableFilter& stage, const Plane& in, float fill);
Plane convolve(const Convolve& effect, const Plane& in);
Plane scatter(const Scatter& effect, const Plane& in);
Plane median(const Median& effect, const Plane& in);

// These work out their weights once for all planes.
std::vector<Plane> resample(const Resample& stage, std::span<const Plane> in);
std::vector<Plane> warp(const Warp& stage, std::span<const Plane> in, std::span<const float> fills);

// Those that change only the channels of an image.
void recolor(const ColorMap& map, Planes& image);
void retouch(const ContrastAboutMean& effect, Planes& image);
void retouch(const Equalize& effect, Planes& image);
void retouch(const AutoContrast& effect, Planes& image);
void retouch(const GaussianNoise& effect, Planes& image);
void retouch(const SaltAndPepper& effect, Planes& image);
void retouch(const Speckle& effect, Planes& image);
void retouch(const GradientOverlay& effect, Planes& image);
void retouch(const Erase& effect, Planes& image);

// The sample of each channel for a colour, which is a gray unless the image is RGB.
std::vector<float> samples_of(Color color, const Planes& image);

// Whether a stage adds more to the samples than half of their span. A recipe's intensities are fractions of the type's
// whole range, so ordinary noise or brightness erases a scan that uses little of that range.
bool exceeds_sample_range(const Stage& stage, const Planes& image);

}  // namespace augmill::cpu::deep
