#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "image.hpp"

// libacl_dvpp_op.so, with dvpp_jpeg.cpp.

using namespace cann_double;

namespace {

using U32 = std::uint32_t;
using Fill = std::vector<float>;
using Formula = std::function<double(int x, int y, int channel)>;

constexpr Limits small{6, 4, 4096, 8192}, large{6, 4, 32768, 32768};
constexpr U32 constant = 0, edge = 1, reflect = 2, symmetric = 3;

Image input_image(Arguments& args, In self, Limits limits) { return {args.tensor(self, nhwc), limits}; }

Kernel paint(Arguments& args, Out out, const Dims& height_width_channels, Limits limits, const Formula& formula) {
  Dims dims = height_width_channels;
  dims.insert(dims.begin(), 1);
  return [formula, image = Image{args.output(out, uint8, dims, nhwc), limits}] {
    for (int y = 0; y < image.height; ++y) {
      for (int x = 0; x < image.width; ++x) {
        for (int c = 0; c < image.channels; ++c)
          image.at(x, y)[c] = std::lround(std::clamp(formula(x, y, c), 0.0, 255.0));
      }
    }
  };
}

Dims like(const Image& image) { return {image.height, image.width, image.channels}; }

int continued(int at, int length, U32 padding) {
  if (padding == edge) return std::clamp(at, 0, length - 1);
  if (padding == constant || (at >= 0 && at < length)) return at;
  const int repeat = padding == symmetric ? 1 : 0;
  return at < 0 ? -at - repeat : 2 * (length - 1) - at + repeat;
}

double padded(const Image& image, int x, int y, int c, U32 padding, double fill) {
  x = continued(x, image.width, padding);
  y = continued(y, image.height, padding);
  return x >= 0 && x < image.width && y >= 0 && y < image.height ? image.at(x, y)[c] : fill;
}

// `cubic` is the constant of Keys's kernel; 0 asks for bilinear.
double interpolated(const Image& image, double x, double y, int c, U32 padding, double fill, double cubic = 0) {
  const auto weight = [cubic](double d) {
    if (cubic == 0) return 1 - d;
    return d <= 1 ? (cubic + 2) * d * d * d - (cubic + 3) * d * d + 1 : cubic * (d - 1) * (d - 2) * (d - 2);
  };
  const int more = cubic == 0 ? 0 : 1, left = static_cast<int>(std::floor(x)), top = static_cast<int>(std::floor(y));
  double sum = 0;
  for (int row = top - more; row <= top + 1 + more; ++row) {
    for (int column = left - more; column <= left + 1 + more; ++column) {
      sum += weight(std::abs(x - column)) * weight(std::abs(y - row)) * padded(image, column, row, c, padding, fill);
    }
  }
  return sum;
}

Fill fill_of(Arguments& args, const aclFloatArray* array) {
  Fill fill = args.values(array);
  require(fill.size() == 3 && std::ranges::min(fill) >= 0 && std::ranges::max(fill) <= 255, "the fill is three levels");
  return fill;
}

Kernel crop(Arguments& args, In self, U32 top, U32 left, U32 height, U32 width, Out out) {
  const Image in = input_image(args, self, large);
  require(std::int64_t{top} + height <= in.height && std::int64_t{left} + width <= in.width, "the box is inside");
  return paint(args, out, {height, width, in.channels}, large,
               [=](int x, int y, int c) { return in.at(x + left, y + top)[c]; });
}

Kernel pad(Arguments& args, In self, const Dims& sides, U32 mode, const Fill& fill, Out out) {
  const Image in = input_image(args, self, large);
  require(sides.size() == 4 && std::ranges::min(sides) >= 0 && std::ranges::max(sides) < 2048, "pads are 0 to 2047");
  require(mode <= symmetric, "the mode is known");
  require(mode < reflect || (std::max(sides[0], sides[2]) < in.width && std::max(sides[1], sides[3]) < in.height),
          "a reflection is narrower than the picture");
  if (mode >= reflect && quirk("swapped_reflections")) mode = reflect + symmetric - mode;
  return paint(args, out, {sides[1] + in.height + sides[3], sides[0] + in.width + sides[2], in.channels}, large,
               [=](int x, int y, int c) { return padded(in, x - sides[0], y - sides[1], c, mode, fill[c]); });
}

Kernel flip(Arguments& args, In self, bool across, Out out) {
  const Image in = input_image(args, self, small);
  return paint(args, out, like(in), small, [=](int x, int y, int c) {
    return (across ? in.at(in.width - 1 - x, y) : in.at(x, in.height - 1 - y))[c];
  });
}

Kernel resize(Arguments& args, In self, U32 mode, Out out) {
  const Image in = input_image(args, self, large);
  const std::int64_t height = out->dims.at(1), width = out->dims.at(2);
  require(mode == 0 || mode == 2, "the mode is bilinear or bicubic");
  require(width <= 4096 || (in.width > 128 && in.height > 16), "a wide output has an input over 128x16");
  const double cubic = mode == 0 ? 0 : quirk("soft_bicubic") ? -0.5 : -0.75;
  const double centre = quirk("resize_from_corner") ? 0 : 0.5;
  return paint(args, out, {height, width, in.channels}, large, [=](int x, int y, int c) {
    return interpolated(in, (x + centre) * in.width / width - centre, (y + centre) * in.height / height - centre, c,
                        edge, 0, cubic);
  });
}

Kernel warp_affine(Arguments& args, In self, const std::vector<float>& m, U32 mode, U32 padding, const Fill& fill,
                   Out out) {
  const Image in = input_image(args, self, large);
  require(m.size() == 6 && mode == 0 && padding <= edge, "it is a 2x3 matrix, bilinear, and constant or edge");
  const double determinant = double{m[0]} * m[4] - double{m[1]} * m[3];
  require(determinant != 0, "the matrix is invertible");
  const bool reversed = quirk("reversed_warp");
  const double centre = quirk("half_pixel_warp") ? 0.5 : 0;
  const auto held = [coarse = quirk("coarse_warp")](double at) { return coarse ? std::round(at * 32) / 32 : at; };
  return paint(args, out, like(in), large, [=](int x, int y, int c) {
    const double u = x + centre - m[2], v = y + centre - m[5];
    const double from_x = reversed ? m[0] * 1.0 * x + m[1] * 1.0 * y + m[2] : (m[4] * u - m[1] * v) / determinant;
    const double from_y = reversed ? m[3] * 1.0 * x + m[4] * 1.0 * y + m[5] : (m[0] * v - m[3] * u) / determinant;
    return interpolated(in, held(from_x - centre), held(from_y - centre), c, padding, fill[c]);
  });
}

Kernel blur(Arguments& args, In self, const Dims& sides, const std::vector<float>& sigmas, U32 padding, Out out) {
  const Image in = input_image(args, self, small);
  require(sides.size() == 2 && sigmas.size() == 2 && (padding == constant || padding == reflect), "the mode is known");
  std::array<std::vector<double>, 2> bells;
  for (int axis = 0; axis < 2; ++axis) {
    require((sides[axis] == 1 || sides[axis] == 3 || sides[axis] == 5) && sigmas[axis] > 0, "the kernel is 1, 3 or 5");
    for (std::int64_t d = -sides[axis] / 2; d <= sides[axis] / 2; ++d) {
      bells[axis].push_back(std::exp(-0.5 * std::pow(static_cast<double>(d) / sigmas[axis], 2)));
    }
  }
  return paint(args, out, like(in), small, [=](int x, int y, int c) {
    double sum = 0, total = 0;
    for (int j = 0; j < sides[1]; ++j) {
      for (int i = 0; i < sides[0]; ++i) {
        sum += bells[0][i] * bells[1][j] * padded(in, x + i - sides[0] / 2, y + j - sides[1] / 2, c, padding, 0);
        total += bells[0][i] * bells[1][j];
      }
    }
    return sum / total;
  });
}

Kernel adjust_hue(Arguments& args, In self, float turns, Out out) {
  const Image in = input_image(args, self, small);
  require(std::abs(turns) <= 0.5 && in.channels == 3, "it turns a colour picture by at most half");
  const double sixths = quirk("reversed_hue") ? -6.0 * turns : 6.0 * turns;
  return paint(args, out, like(in), small, [=](int x, int y, int c) {
    const double r = in.at(x, y)[0], g = in.at(x, y)[1], b = in.at(x, y)[2];
    const double top = std::max({r, g, b}), chroma = top - std::min({r, g, b});
    if (chroma == 0) return top;
    const double hue = top == r ? (g - b) / chroma : top == g ? 2 + (b - r) / chroma : 4 + (r - g) / chroma;
    const double k = std::fmod(5 - 2 * c + hue + sixths + 12, 6);
    return top - chroma * std::clamp(std::min(k, 4 - k), 0.0, 1.0);
  });
}

Kernel adjust_brightness(Arguments& args, In self, float factor, Out out) {
  const Image in = input_image(args, self, small);
  require(factor >= 0, "the factor is not negative");
  return paint(args, out, like(in), small, [=](int x, int y, int c) { return 1.0 * factor * in.at(x, y)[c]; });
}

Kernel grayscale(Arguments& args, In self, U32 channels, Out out) {
  const Image in = input_image(args, self, small);
  require(in.channels == 3, "the input is in colour");
  return paint(args, out, {in.height, in.width, channels}, small, [=](int x, int y, int) {
    return 0.299 * in.at(x, y)[0] + 0.587 * in.at(x, y)[1] + 0.114 * in.at(x, y)[2];
  });
}

}  // namespace

extern "C" int acldvppInit(const char* config) {
  return call("acldvppInit", [&] {
    require(config == nullptr && machine().started, "it has no configuration, and follows aclInit");
    return std::exchange(machine().dvpp_started, true) ? 106102 : 0;
  });
}

extern "C" int acldvppFinalize() {
  return call_anyway("acldvppFinalize", [](bool) {
    require(machine().claims.empty(), "the devices are reset");
    machine().dvpp_started = false;
  });
}

CANN_OPERATOR(acldvppCrop, (In self, U32 top, U32 left, U32 height, U32 width, Out out),
              crop(args, self, top, left, height, width, out))
CANN_OPERATOR(acldvppPad, (In self, const aclIntArray* sides, U32 mode, const aclFloatArray* fill, Out out),
              pad(args, self, args.values(sides), mode, fill_of(args, fill), out))
CANN_OPERATOR(acldvppHorizontalFlip, (In self, Out out), flip(args, self, true, out))
CANN_OPERATOR(acldvppVerticalFlip, (In self, Out out), flip(args, self, false, out))
CANN_OPERATOR(acldvppResize, (In self, U32 mode, Out out), resize(args, self, mode, out))
CANN_OPERATOR(acldvppWarpAffine,
              (In self, const aclFloatArray* matrix, U32 mode, U32 padding, const aclFloatArray* fill, Out out),
              warp_affine(args, self, args.values(matrix), mode, padding, fill_of(args, fill), out))
CANN_OPERATOR(acldvppGaussianBlur,
              (In self, const aclIntArray* sides, const aclFloatArray* sigmas, U32 padding, Out out),
              blur(args, self, args.values(sides), args.values(sigmas), padding, out))
CANN_OPERATOR(acldvppAdjustHue, (In self, float turns, Out out), adjust_hue(args, self, turns, out))
CANN_OPERATOR(acldvppAdjustBrightness, (In self, float factor, Out out), adjust_brightness(args, self, factor, out))
CANN_OPERATOR(acldvppRgbToGrayscale, (In self, U32 channels, Out out), grayscale(args, self, channels, out))
