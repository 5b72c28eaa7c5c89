#include <algorithm>
#include <cmath>

#include "operator.hpp"

// libopapi_cv.so, and part of libopapi.so.

using namespace cann_double;

namespace {

constexpr std::int64_t zeros = 0, reflection = 2;

// In single precision, as the device's would be.
float pixel_position(float grid, std::int64_t length, std::int64_t padding, bool corners) {
  require(std::abs(grid) < 1e6F, "the grid is finite, and within reach of an integer");
  const auto size = static_cast<float>(length);
  float at = corners ? (grid + 1) / 2 * (size - 1) : ((grid + 1) * size - 1) / 2;
  if (padding == reflection) {
    const float edge = corners ? 0 : -0.5F, span = corners ? size - 1 : size;
    const float travelled = std::fmod(std::abs(at - edge), 2 * span);
    at = span == 0 ? 0 : edge + std::min(travelled, 2 * span - travelled);
  }
  return padding == zeros ? at : std::clamp(at, 0.0F, size - 1);
}

Kernel grid_sample(Arguments& args, In self, In coordinates, std::int64_t mode, std::int64_t padding, bool corners,
                   Out out) {
  const View input = args.floats(self), grid = args.floats(coordinates);
  require(input.dims.size() == 4 && grid.dims.size() == 4 && grid.dims[3] == 2, "the shapes are NCHW and NHW2");
  require(input.dims[0] == 1 && grid.dims[0] == 1 && mode == 0 && padding >= 0 && padding <= 2, "the modes are known");
  const View output = args.output(out, float32, {1, input.dims[1], grid.dims[1], grid.dims[2]});
  corners = corners != (quirk("grid_corners") || (quirk("large_grid_corners") && input.count(1) > 20480));
  return [=] {
    const std::int64_t height = input.dims[2], width = input.dims[3], area = output.count(2);
    for (std::int64_t i = 0; i < area; ++i) {
      const float x = pixel_position(grid.floats()[2 * i], width, padding, corners);
      const float y = pixel_position(grid.floats()[2 * i + 1], height, padding, corners);
      const float left = std::floor(x), top = std::floor(y);
      for (std::int64_t plane = 0; plane < input.dims[1]; ++plane) {
        const auto tap = [&](float column, float row) {
          const auto c = static_cast<std::int64_t>(column), r = static_cast<std::int64_t>(row);
          if (c < 0 || c >= width || r < 0 || r >= height) return 0.0F;
          return (1 - std::abs(x - column)) * (1 - std::abs(y - row)) *
                 input.floats()[(plane * height + r) * width + c];
        };
        output.floats()[plane * area + i] =
            tap(left, top) + tap(left + 1, top) + tap(left, top + 1) + tap(left + 1, top + 1);
      }
    }
  };
}

}  // namespace

CANN_OPERATOR(aclnnGridSampler2D, (In self, In grid, std::int64_t mode, std::int64_t padding, bool corners, Out out),
              grid_sample(args, self, grid, mode, padding, corners, out))
