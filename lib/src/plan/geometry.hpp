#pragma once

#include <array>
#include <cstdint>
#include <optional>

// Geometry is in double, on the continuous grid: y points down, and pixel i covers [i, i + 1).

namespace augmill {

struct Size {
  int width = 0, height = 0;
  [[nodiscard]] std::int64_t area() const { return std::int64_t{width} * height; }
  bool operator==(const Size&) const = default;
};

enum class SampleType : std::uint8_t {
  u8,
  i8,
  u16,
  i16,
  i32,
  f32
};  // i32 stands for all wider types, which only a mask may have.

struct Shape {
  Size size;
  int channels = 3;  // Not counting alpha.
  SampleType type = SampleType::u8;
  bool alpha = false;
  bool nodata = false;  // Some value stands for no measurement.

  // Whether it is anything but 8-bit gray or RGB.
  [[nodiscard]] bool is_deep() const {
    return type != SampleType::u8 || alpha || nodata || (channels != 1 && channels != 3);
  }
  [[nodiscard]] int planes() const { return channels + (alpha ? 1 : 0); }
  [[nodiscard]] Shape without_alpha() const { return {size, channels, type}; }
  bool operator==(const Shape&) const = default;
};

struct Point {
  double x = 0, y = 0;
  bool operator==(const Point&) const = default;
};

// Whole pixels.
struct Rect {
  int x = 0, y = 0, width = 0, height = 0;
  [[nodiscard]] int right() const { return x + width; }
  [[nodiscard]] int bottom() const { return y + height; }
  [[nodiscard]] Size size() const { return {width, height}; }
  bool operator==(const Rect&) const = default;
};

struct Box {
  double x = 0, y = 0, width = 0, height = 0;
  bool operator==(const Box&) const = default;
};

inline Rect whole(Size size) { return {0, 0, size.width, size.height}; }
Box to_box(Rect rect);
Rect bounding(Rect a, Rect b);
// Of no area if they do not meet.
Rect intersection(Rect a, Rect b);
// The pixels of an image that a box touches.
Rect pixels_of(const Box& box, Size image);

// A projective map, row-major.
struct Homography {
  std::array<double, 9> m{1, 0, 0, 0, 1, 0, 0, 0, 1};

  static Homography translation(double x, double y) { return {{1, 0, x, 0, 1, y, 0, 0, 1}}; }
  static Homography scaling(double x, double y) { return {{x, 0, 0, 0, y, 0, 0, 0, 1}}; }
  // The map that takes each point of `from` to its partner; nothing if three of either lie on a line.
  static std::optional<Homography> between(const std::array<Point, 4>& from, const std::array<Point, 4>& to);

  [[nodiscard]] Point operator()(Point p) const;
  [[nodiscard]] std::optional<Homography> inverse() const;
  [[nodiscard]] bool is_affine() const { return m[6] == 0 && m[7] == 0; }
  bool operator==(const Homography&) const = default;
};

// (a * b)(p) is a(b(p)).
Homography operator*(const Homography& a, const Homography& b);

// Recipes and other libraries put pixel centres on whole numbers, half a pixel from our grid.
Homography from_index_grid(const Homography& map);
Homography to_index_grid(const Homography& map);

}  // namespace augmill
