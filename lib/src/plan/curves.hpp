#pragma once

#include <cmath>
#include <variant>

// Tone curves. Their parameters are on the scale of a recipe, 0 to 255. Each maps a sample on the scale 0 to `white`,
// which is 1 for float, and neither rounds nor clips.

namespace augmill {

struct LinearCurve {
  double gain = 1, pivot = 0, shift = 0;
  [[nodiscard]] double operator()(double sample, double white) const {
    const double unit = white / 255;
    return (sample - pivot * unit) * gain + pivot * unit + shift * unit;
  }
  bool operator==(const LinearCurve&) const = default;
};

// Odd, so that a negative float stays a number.
struct GammaCurve {
  double power = 1;
  [[nodiscard]] double operator()(double sample, double white) const {
    return std::copysign(white * std::pow(std::abs(sample) / white, power), sample);
  }
  bool operator==(const GammaCurve&) const = default;
};

struct SolarizeCurve {
  double threshold = 128;
  [[nodiscard]] double operator()(double sample, double white) const {
    return sample >= threshold * (white / 255) ? white - sample : sample;
  }
  bool operator==(const SolarizeCurve&) const = default;
};

// Keeps the high bits of an integer, or as many binary places of a float.
struct PosterizeCurve {
  int bits = 4;
  [[nodiscard]] double operator()(double sample, double white) const {
    const double step = std::ldexp(white == 1 ? 1 : white + 1, -bits);
    return sample == white && white == 1 ? 1 - step : std::floor(sample / step) * step;
  }
  bool operator==(const PosterizeCurve&) const = default;
};

// A cubic from black to white. Beyond them, it goes on with a slope of 1.
struct BezierCurve {
  double low = 0, high = 1;  // The inner control points, on 0 to 1.
  [[nodiscard]] double operator()(double sample, double white) const {
    const double t = sample / white, s = 1 - t;
    return t < 0 || t > 1 ? sample : white * t * (3 * s * (s * low + t * high) + t * t);
  }
  bool operator==(const BezierCurve&) const = default;
};

using Curve = std::variant<LinearCurve, GammaCurve, SolarizeCurve, PosterizeCurve, BezierCurve>;

}  // namespace augmill
