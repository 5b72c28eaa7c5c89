#pragma once

#include "cpu/stages.hpp"

namespace augmill::cpu {

// The images that an Effect reads and fills.
struct Canvas {
  Pixels in, out;
  int channels;
};

// Of neighbours: spatial.cpp.
void apply_effect(const Convolve& effect, const Canvas& canvas);
void apply_effect(const Median& effect, const Canvas& canvas);
void apply_effect(const JpegLoss& effect, const Canvas& canvas);

// Of resolution: detail_loss.cpp.
void apply_effect(const ResolutionLoss& effect, const Canvas& canvas);
void apply_effect(const Scatter& effect, const Canvas& canvas);

// Of light: overlays.cpp, lightness.cpp, pca.cpp and density.cpp.
void apply_effect(const GradientOverlay& effect, const Canvas& canvas);
void apply_effect(const PolygonOverlay& effect, const Canvas& canvas);
void apply_effect(const Bleach& effect, const Canvas& canvas);
void apply_effect(const Speckle& effect, const Canvas& canvas);
void apply_effect(const PcaStretch& effect, const Canvas& canvas);
void apply_effect(const DensityMix& effect, const Canvas& canvas);

// Of histograms: tones.cpp and clahe.cpp.
void apply_effect(const ContrastAboutMean& effect, const Canvas& canvas);
void apply_effect(const Equalize& effect, const Canvas& canvas);
void apply_effect(const AutoContrast& effect, const Canvas& canvas);
void apply_effect(const Clahe& effect, const Canvas& canvas);

// Of chance: noise.cpp.
void apply_effect(const GaussianNoise& effect, const Canvas& canvas);
void apply_effect(const SaltAndPepper& effect, const Canvas& canvas);
void apply_effect(const Erase& effect, const Canvas& canvas);

}  // namespace augmill::cpu
