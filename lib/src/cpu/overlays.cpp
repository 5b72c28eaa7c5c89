#include <algorithm>
#include <cmath>
#include <functional>

#include "cpu/effects.hpp"
#include "cpu/kernels/overlay.hpp"

namespace augmill::cpu {
namespace {

// Where the centre of a pixel lies among nodes that run from edge to edge.
struct BetweenNodes {
  int first;
  float onward;

  static BetweenNodes locate(int pixel, int pixels, int nodes) {
    const double place = (pixel + 0.5) * (nodes - 1) / pixels, before = std::floor(place);
    return {static_cast<int>(before), static_cast<float>(place - before)};
  }
};

// Blends the stretch from `left` to `right` of a row. Its end pixels count by how much of them it covers.
void paint_span(std::uint8_t* row, double left, double right, double opacity, Color color) {
  constexpr int one = 1 << 16;
  const auto paint = [&](std::ptrdiff_t from, std::ptrdiff_t to, double cover) {
    const auto weight = static_cast<int>(cover * opacity * one);
    for (std::uint8_t* pixel = row + 4 * from; pixel < row + 4 * to; pixel += 4)
      for (std::size_t c = 0; c < 3; ++c)
        pixel[c] = static_cast<std::uint8_t>((pixel[c] * (one - weight) + color[c] * weight + one / 2) >> 16);
  };
  const auto first = static_cast<int>(left), last = static_cast<int>(right);
  if (first == last) {
    paint(first, first + 1, right - left);
    return;
  }
  paint(first, first + 1, first + 1 - left);
  paint(first + 1, last, 1);
  if (right > last) paint(last, last + 1, right - last);
}

// Where the edges cross the level `y`, from left to right.
void find_crossings(const std::vector<Point>& corners, double y, std::vector<double>& crossings) {
  crossings.clear();
  for (Point from = corners.back(); const Point to : corners) {
    if ((from.y <= y) != (to.y <= y)) crossings.push_back(from.x + (y - from.y) * (to.x - from.x) / (to.y - from.y));
    from = to;
  }
  std::ranges::sort(crossings);
}

}  // namespace

void apply_effect(const GradientOverlay& effect, const Canvas& canvas) {
  const auto [width, height] = canvas.in.size;
  std::vector<BetweenNodes> columns(width);
  for (int x = 0; x < width; ++x) columns[x] = BetweenNodes::locate(x, width, effect.nodes.width);

  // The two rows of nodes about the current row, each spread over the pixels.
  std::vector<float> above(columns.size() + PixelBuffer::slack), below(above.size());
  const auto spread = [&](std::ptrdiff_t node_row, std::vector<float>& opacities) {
    const float* nodes = &effect.opacities[node_row * effect.nodes.width];
    std::ranges::transform(columns, opacities.begin(), [&](BetweenNodes at) {
      return nodes[at.first] + at.onward * (nodes[at.first + 1] - nodes[at.first]);
    });
  };
  int below_row = -1;
  for (int y = 0; y < height; ++y) {
    const auto [first, onward] = BetweenNodes::locate(y, height, effect.nodes.height);
    for (below_row = std::max(below_row, first - 1); below_row <= first;) {
      std::swap(above, below);
      spread(++below_row, below);
    }
    kernels::overlay_row({above.data(), below.data(), onward, effect.color}, canvas.in.row(y), width,
                         canvas.out.row(y));
  }
}

void apply_effect(const PolygonOverlay& effect, const Canvas& canvas) {
  canvas.in.mat().copyTo(canvas.out.mat());
  const double width = canvas.in.size.width, height = canvas.in.size.height;
  std::vector<double> crossings;
  for (const auto& [corners, opacity] : effect.patches) {
    const auto [top, bottom] = std::ranges::minmax(corners, std::less{}, &Point::y);
    for (auto y = static_cast<int>(std::clamp(top.y, 0.0, height)); y < std::min(bottom.y, height); ++y) {
      find_crossings(corners, y + 0.5, crossings);
      for (std::size_t i = 0; i < crossings.size(); i += 2) {
        const double left = std::max(crossings[i], 0.0), right = std::min(crossings[i + 1], width);
        if (left < right) paint_span(canvas.out.row(y), left, right, opacity, effect.color);
      }
    }
  }
}

}  // namespace augmill::cpu
