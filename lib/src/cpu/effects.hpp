#pragma once

#include "cpu/stages.hpp"

namespace augmill::cpu {

// The pictures that an Effect reads and fills.
struct Canvas {
  Pixels in, out;
  int channels;
};

// Of neighbours: spatial.cpp.
void paint(const Convolve& effect, const Canvas& canvas);
void paint(const Median& effect, const Canvas& canvas);
void paint(const JpegLoss& effect, const Canvas& canvas);

// Of histograms: tones.cpp and clahe.cpp.
void paint(const ContrastAboutMean& effect, const Canvas& canvas);
void paint(const Equalize& effect, const Canvas& canvas);
void paint(const AutoContrast& effect, const Canvas& canvas);
void paint(const Clahe& effect, const Canvas& canvas);

// Of chance: noise.cpp.
void paint(const GaussianNoise& effect, const Canvas& canvas);
void paint(const SaltAndPepper& effect, const Canvas& canvas);
void paint(const Erase& effect, const Canvas& canvas);

}  // namespace augmill::cpu
