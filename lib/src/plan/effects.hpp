#pragma once

#include <array>
#include <string_view>
#include <variant>
#include <vector>

#include "augmill/options.hpp"
#include "plan/colors.hpp"
#include "plan/geometry.hpp"
#include "plan/random.hpp"

// Effects keep an image's shape and move nothing, so labels and the optimiser need not tell them apart.

namespace augmill {

// Correlation with a kernel of odd sides, row-major, over a mirrored border.
struct Convolve {
  static constexpr std::string_view name = "convolve";
  Size size;
  std::vector<double> weights;
  bool operator==(const Convolve&) const = default;
};

// Per channel, in a square of odd side; the edge pixel repeats.
struct Median {
  static constexpr std::string_view name = "median";
  int size = 3;
  bool operator==(const Median&) const = default;
};

// pixel * factor + mean gray level * (1 - factor), clipped.
struct ContrastAboutMean {
  static constexpr std::string_view name = "contrast about mean";
  double factor = 1;
  bool operator==(const ContrastAboutMean&) const = default;
};

// Flattens each channel's histogram, as cv::equalizeHist does.
struct Equalize {
  static constexpr std::string_view name = "equalize";
  bool operator==(const Equalize&) const = default;
};

// Stretches each channel to 0..255, ignoring a fraction of its pixels at each end.
struct AutoContrast {
  static constexpr std::string_view name = "auto contrast";
  double cutoff = 0;  // 0 to 0.5.
  bool operator==(const AutoContrast&) const = default;
};

// cv::CLAHE on the gray level, or on the L of CIELAB.
struct Clahe {
  static constexpr std::string_view name = "clahe";
  double clip_limit = 4;
  Size tiles{8, 8};
  bool operator==(const Clahe&) const = default;
};

struct GaussianNoise {
  static constexpr std::string_view name = "gaussian noise";
  RandomKey key;
  double mean = 0, sigma = 0;  // In levels.
  bool per_channel = true;
  bool operator==(const GaussianNoise&) const = default;
};

// Each pixel is hit with the chance `amount`, and then turns white with the chance `salt`, or else black.
struct SaltAndPepper {
  static constexpr std::string_view name = "salt and pepper";
  RandomKey key;
  double amount = 0, salt = 0.5;
  bool operator==(const SaltAndPepper&) const = default;
};

struct Erase {
  static constexpr std::string_view name = "erase";
  std::vector<Rect> holes;  // Inside the image.
  Color color{};
  bool operator==(const Erase&) const = default;
};

// Encodes as a 4:2:0 JPEG, and decodes again.
struct JpegLoss {
  static constexpr std::string_view name = "jpeg loss";
  int quality = 75;
  bool operator==(const JpegLoss&) const = default;
};

// Shrinks to `size`, and enlarges again.
struct ResolutionLoss {
  static constexpr std::string_view name = "resolution loss";
  Size size;
  Interpolation down = Interpolation::nearest, up = Interpolation::nearest;
  bool antialias = false;
  bool operator==(const ResolutionLoss&) const = default;
};

// Each pixel takes the colour at a uniform point of the square that reaches this far; the edge pixel repeats.
struct Scatter {
  static constexpr std::string_view name = "scatter";
  RandomKey key;
  double reach = 0;
  bool operator==(const Scatter&) const = default;
};

// pixel + opacity * (color - pixel), clipped. The opacity is bilinear between nodes that run from edge to edge of the
// image, two or more on each axis. With black, a negative opacity brightens.
struct GradientOverlay {
  static constexpr std::string_view name = "gradient overlay";
  Size nodes;
  std::vector<float> opacities;  // Row-major.
  Color color{};
  bool operator==(const GradientOverlay&) const = default;
};

// Paints translucent polygons, in order, by the even-odd rule. A pixel counts by how much of the line across its
// middle is inside.
struct PolygonOverlay {
  static constexpr std::string_view name = "polygon overlay";
  struct Patch {
    std::vector<Point> corners;
    double opacity = 1;  // 0 to 1.
    bool operator==(const Patch&) const = default;
  };
  std::vector<Patch> patches;
  Color color{};
  bool operator==(const PolygonOverlay&) const = default;
};

// Multiplies the lightness of HLS where it is below a threshold.
struct Bleach {
  static constexpr std::string_view name = "bleach";
  double threshold = 0, gain = 1;  // The threshold is in levels.
  bool operator==(const Bleach&) const = default;
};

// Adds strength * (1 - L) * Poisson(strength * the standard deviation of L) to each lightness L of HLS, on 0 to 1.
struct Speckle {
  static constexpr std::string_view name = "speckle";
  RandomKey key;
  double strength = 0;  // 0 to 2.
  bool operator==(const Speckle&) const = default;
};

// Stretches the colours about their mean along each principal axis, by 1 + weight * its variance on 0 to 1.
struct PcaStretch {
  static constexpr std::string_view name = "pca stretch";
  std::array<double, 3> weights{};  // From the axis of most variance to that of least.
  bool operator==(const PcaStretch&) const = default;
};

// Mixes the optical densities of the channels, -ln(level / 255), in which black counts as a millionth of white.
struct DensityMix {
  static constexpr std::string_view name = "density mix";
  using Rows = std::array<std::array<double, 4>, 3>;  // For each channel: the weights of the three, and an offset.
  double bright_from = 256;                           // The luma from which a pixel is mixed by `bright`.
  Rows dark{}, bright{};
  bool operator==(const DensityMix&) const = default;
};

using Effect = std::variant<Convolve, Median, ContrastAboutMean, Equalize, AutoContrast, Clahe, GaussianNoise,
                            SaltAndPepper, Erase, JpegLoss, ResolutionLoss, Scatter, GradientOverlay, PolygonOverlay,
                            Bleach, Speckle, PcaStretch, DensityMix>;

}  // namespace augmill
