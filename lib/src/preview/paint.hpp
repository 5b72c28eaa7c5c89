#pragma once

#include <opencv2/core/mat.hpp>
#include <span>
#include <string>
#include <string_view>

#include "plan/colors.hpp"
#include "plan/geometry.hpp"

// Smooth shapes and lettering on an RGB image. What falls outside it is clipped.

namespace augmill::preview {

struct Ink {
  Color color{};
  double opacity = 1;
};

void blend(cv::Vec3b& pixel, Color color, double opacity);

void fill_polygon(cv::Mat3b& canvas, std::span<const Point> ring, Ink ink);
void stroke_polygon(cv::Mat3b& canvas, std::span<const Point> ring, double width, Ink ink);
void fill_disc(cv::Mat3b& canvas, Point centre, double radius, Ink ink);

// `height` is that of a capital. The font has ASCII only, and shows "?" for any other character.
double text_width(std::string_view text, double height);
void write_text(cv::Mat3b& canvas, std::string_view text, Point baseline, double height, Color color);

// With "..." in place of its beginning, if it is too wide.
std::string shortened(std::string_view text, double height, double width);

}  // namespace augmill::preview
