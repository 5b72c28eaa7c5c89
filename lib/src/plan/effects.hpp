#pragma once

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

using Effect = std::variant<Convolve, Median, ContrastAboutMean, Equalize, AutoContrast, Clahe, GaussianNoise,
                            SaltAndPepper, Erase, JpegLoss>;

}  // namespace augmill
