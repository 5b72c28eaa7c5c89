#include <algorithm>
#include <cmath>

#include "ascend/aclnn.hpp"
#include "plan/elastic.hpp"

// A grid is {1, height, width, 2}: where each output pixel reads, with the input from -1 to 1 on each axis.

namespace augmill::ascend::aclnn {
namespace {

// Beyond this many pixels, the error of a float32 coordinate could change a level.
constexpr double max_coordinate = 8192;

// How GridSampler2D continues an image.
struct Edges {
  std::int64_t padding;      // 0: zeros, 1: the edge pixel, 2: a reflection.
  bool through_the_centres;  // -1 and 1, where a reflection turns, are the outer pixels' centres and not their edges.
};

Edges edges_for(FillMode mode) {
  if (mode == FillMode::constant) return {0, false};
  return {mode == FillMode::nearest ? 1 : 2, mode == FillMode::mirror};
}

// From the continuous grid of an image to the sampler's.
Homography normalising(Size size, Edges edges) {
  const double inset = edges.through_the_centres ? 1 : 0;
  return Homography::scaling(2 / (size.width - inset), 2 / (size.height - inset)) *
         Homography::translation(-size.width / 2.0, -size.height / 2.0);
}

Tensor sample(const Tensor& image, const Tensor& grid, Edges edges, const Border& border) {
  constexpr std::int64_t bilinear = 0;
  AclStream& stream = *image.stream;
  return to_levels(over_fill(to_floats(image), border, [&](const Tensor& floats) {
    const Tensor planes = to_planes(floats);
    const Tensor output = stream.allocate({1, planes.dims[1], grid.dims[1], grid.dims[2]}, acl::float32);
    stream.launch(stream.cann().grid_sample, stream.describe(planes), stream.describe(grid), bilinear, edges.padding,
                  edges.through_the_centres, stream.describe(output));
    return from_planes(output);
  }));
}

// Rows of a 3x3 matrix, times each pixel's centre: a term for each column, plus a term for each row.
Tensor linear_grid(AclStream& stream, Size size, std::span<const double> rows) {
  const std::int64_t depth = std::ssize(rows) / 3;
  std::vector<float> across, down;
  for (int x = 0; x < size.width; ++x) {
    for (std::size_t at = 0; at < rows.size(); at += 3) across.push_back(static_cast<float>(rows[at] * (x + 0.5)));
  }
  for (int y = 0; y < size.height; ++y) {
    for (std::size_t at = 0; at < rows.size(); at += 3) {
      down.push_back(static_cast<float>(rows[at + 1] * (y + 0.5) + rows[at + 2]));
    }
  }
  return stream.upload(across, {1, 1, size.width, depth}) + stream.upload(down, {1, size.height, 1, depth});
}

Tensor projective_grid(AclStream& stream, Size size, const Homography& map) {
  const Tensor grid = linear_grid(stream, size, std::span{map.m}.first(6));
  if (map.is_affine()) return grid * (1 / map.m[8]);
  return grid / linear_grid(stream, size, std::span{map.m}.last(3));
}

using Reacher = ElasticField::Reach (ElasticField::*)(double) const;

// The nodes are counted from the first that the first pixel reaches.
Taps spline_taps(const ElasticField& field, Reacher reach_at, int length) {
  const std::int64_t origin = (field.*reach_at)(0.5).first;
  Taps taps{length, 4};
  for (int pixel = 0; pixel < length; ++pixel) {
    const auto reach = (field.*reach_at)(pixel + 0.5);
    for (int tap = 0; tap < 4; ++tap) {
      taps.set(pixel, tap, static_cast<int>(reach.first - origin) + tap, reach.weights.at(tap));
    }
  }
  return taps;
}

// The field is a separable spline, so the host sends only its nodes.
Tensor elastic_grid(AclStream& stream, Size size, const ElasticField& field, const Homography& normalise) {
  const Taps across = spline_taps(field, &ElasticField::reach_x, size.width);
  const Taps down = spline_taps(field, &ElasticField::reach_y, size.height);
  const int columns = across.indices.back() + 1, rows = down.indices.back() + 1;
  const std::int64_t left = field.reach_x(0.5).first, top = field.reach_y(0.5).first;
  std::vector<float> nodes;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const Point node = field.node(left + column, top + row);
      nodes.push_back(static_cast<float>(node.x * normalise.m[0]));
      nodes.push_back(static_cast<float>(node.y * normalise.m[4]));
    }
  }
  return projective_grid(stream, size, normalise) +
         separable(stream.upload(nodes, {1, rows, columns, 2}), across, down);
}

// The place in a row of `length` that holds the same value as `at`. With wrap it may lie up to `length`; with a
// constant, a little outside.
double case_fold(double at, int length, FillMode mode) {
  const auto phase = [](double value, double period) { return value - period * std::floor(value / period); };
  const auto bounced = [&](double value, double span) { return span - std::abs(phase(value, 2 * span) - span); };
  switch (mode) {
    case FillMode::constant: return std::clamp(at, -2.0, length + 1.0);
    case FillMode::wrap: return phase(at, length);
    case FillMode::mirror: return length == 1 ? 0 : bounced(at, length - 1);
    case FillMode::reflect: return bounced(at + 0.5, length) - 0.5;
    case FillMode::nearest: break;
  }
  return std::clamp(at, 0.0, length - 1.0);
}

}  // namespace

bool stays_near(const Homography& map, Size size) {
  const std::array<Point, 4> corners{
      {{0, 0}, {1.0 * size.width, 0}, {0, 1.0 * size.height}, {1.0 * size.width, 1.0 * size.height}}};
  // While the divisor keeps its sign and roughly its size, the corners go farthest and nothing cancels.
  return std::ranges::all_of(corners, [&](Point corner) {
    const double divisor = (map.m[6] * corner.x + map.m[7] * corner.y) / map.m[8] + 1;
    const Point input = map(corner);
    return divisor > 0.25 && std::abs(input.x) <= max_coordinate && std::abs(input.y) <= max_coordinate;
  });
}

void for_each_sample(const Warp& warp, const std::function<void(std::span<const Point>)>& take_row) {
  static constexpr double far = 1e9;
  const auto tamed = [](double at) { return std::isnan(at) ? -far : std::clamp(at - 0.5, -far, far); };
  std::vector<Point> points(warp.size.width);
  for (int row = 0; row < warp.size.height; ++row) {
    row_to_input(warp.output_to_input, row, points);
    for (Point& point : points) point = {tamed(point.x), tamed(point.y)};
    take_row(points);
  }
}

UnsupportedReason against_host_grid(Shape shape) {
  return std::max(shape.size.width, shape.size.height) > max_coordinate ? "a side is over 8192 pixels" : "";
}

UnsupportedReason against_device_grid(const Warp& warp, Shape shape) {
  if (const UnsupportedReason unsupported = against_host_grid(shape); !unsupported.empty()) return unsupported;
  if (warp.border.mode == FillMode::wrap) return "the sampler does not wrap";
  if (std::min(shape.size.width, shape.size.height) == 1) return "a side is 1 pixel";
  if (const auto* map = std::get_if<Homography>(&warp.output_to_input)) {
    return stays_near(*map, warp.size) ? "" : "it reads far outside the picture";
  }
  return std::holds_alternative<ElasticMap>(warp.output_to_input) ? "" : "the device cannot compute its map";
}

Tensor warp_by_device_grid(const Tensor& image, const Warp& warp) {
  AclStream& stream = *image.stream;
  const Edges edges = edges_for(warp.border.mode);
  const Homography normalise = normalising(shape_of(image).size, edges);
  const auto* elastic = std::get_if<ElasticMap>(&warp.output_to_input);
  const Tensor grid = elastic != nullptr
                          ? elastic_grid(stream, warp.size, ElasticField{*elastic}, normalise)
                          : projective_grid(stream, warp.size, normalise * std::get<Homography>(warp.output_to_input));
  return sample(image, grid, edges, warp.border);
}

// The host folds each coordinate into the image, so the sampler has only to repeat the edge.
Tensor warp_by_host_grid(const Tensor& image, const Warp& warp) {
  const FillMode mode = warp.border.mode;
  const Size size = shape_of(image).size;
  const Tensor input = mode == FillMode::wrap ? pad(image, {.right = 1, .bottom = 1, .border = warp.border}) : image;
  const Edges edges = edges_for(mode == FillMode::constant ? mode : FillMode::nearest);
  const Homography normalise = normalising(shape_of(input).size, edges) * Homography::translation(0.5, 0.5);
  const Tensor grid = image.stream->upload(dims_of({warp.size, 2}), acl::float32, [&](void* memory) {
    auto* to = static_cast<float*>(memory);
    for_each_sample(warp, [&](std::span<const Point> row) {
      for (const auto [x, y] : row) {
        *to++ = static_cast<float>(case_fold(x, size.width, mode) * normalise.m[0] + normalise.m[2]);
        *to++ = static_cast<float>(case_fold(y, size.height, mode) * normalise.m[4] + normalise.m[5]);
      }
    });
  });
  return sample(input, grid, edges, warp.border);
}

}  // namespace augmill::ascend::aclnn
