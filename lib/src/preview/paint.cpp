#include "preview/paint.hpp"

#include <cmath>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "annotation/polygon.hpp"

// OpenCV's own anti-aliasing is coarse, and its lines are whole pixels wide. So each shape is drawn several times too
// large, and shrunk to a coverage.

namespace augmill::preview {
namespace {

constexpr int fineness = 6;
constexpr int font = cv::FONT_HERSHEY_SIMPLEX;
constexpr double font_capital = 21;  // At a scale of 1.

class Stencil {
 public:
  Stencil(cv::Mat3b& canvas, const Box& box, double margin)
      : canvas_(canvas),
        area_(cv::Rect{cvFloor(box.x - margin), cvFloor(box.y - margin), cvCeil(box.width + 2 * margin) + 1,
                       cvCeil(box.height + 2 * margin) + 1} &
              cv::Rect{{}, canvas.size()}),
        fine_(std::max(1, area_.height * fineness), std::max(1, area_.width * fineness), std::uint8_t{0}) {}

  cv::Mat1b& fine() { return fine_; }

  [[nodiscard]] cv::Point at(Point point) const {
    return {cvFloor((point.x - area_.x) * fineness), cvFloor((point.y - area_.y) * fineness)};
  }

  [[nodiscard]] std::vector<std::vector<cv::Point>> at(std::span<const Point> ring) const {
    std::vector<std::vector<cv::Point>> rings(1);
    for (const Point point : ring) rings.front().push_back(at(point));
    return rings;
  }

  void print(Ink ink) {
    if (area_.empty()) return;
    cv::Mat1b coverage;
    cv::resize(fine_, coverage, area_.size(), 0, 0, cv::INTER_AREA);
    for (int y = 0; y < area_.height; ++y)
      for (int x = 0; x < area_.width; ++x)
        if (const int intensity = coverage(y, x); intensity > 0)
          blend(canvas_(area_.y + y, area_.x + x), ink.color, ink.opacity * intensity / 255);
  }

 private:
  cv::Mat3b& canvas_;
  cv::Rect area_;
  cv::Mat1b fine_;
};

std::string as_ascii(std::string_view text) {
  std::string ascii;
  for (const char letter : text)
    if ((letter & 0xc0) != 0x80) ascii += letter >= ' ' && letter <= '~' ? letter : '?';
  return ascii;
}

double font_scale(double height) { return height * fineness / font_capital; }

}  // namespace

void blend(cv::Vec3b& pixel, Color color, double opacity) {
  for (int channel = 0; channel < 3; ++channel)
    pixel[channel] = cv::saturate_cast<std::uint8_t>(pixel[channel] + opacity * (color[channel] - pixel[channel]));
}

void fill_polygon(cv::Mat3b& canvas, std::span<const Point> ring, Ink ink) {
  Stencil stencil{canvas, bounds(ring), 1};
  cv::fillPoly(stencil.fine(), stencil.at(ring), 255);
  stencil.print(ink);
}

void stroke_polygon(cv::Mat3b& canvas, std::span<const Point> ring, double width, Ink ink) {
  Stencil stencil{canvas, bounds(ring), width};
  cv::polylines(stencil.fine(), stencil.at(ring), true, 255, cvRound(width * fineness));
  stencil.print(ink);
}

void fill_disc(cv::Mat3b& canvas, Point centre, double radius, Ink ink) {
  Stencil stencil{canvas, {centre.x, centre.y}, radius + 1};
  cv::circle(stencil.fine(), stencil.at(centre), cvRound(radius * fineness), 255, cv::FILLED);
  stencil.print(ink);
}

double text_width(std::string_view text, double height) {
  return 1.0 * cv::getTextSize(as_ascii(text), font, font_scale(height), 1, nullptr).width / fineness;
}

void write_text(cv::Mat3b& canvas, std::string_view text, Point baseline, double height, Color color) {
  Stencil stencil{canvas, {baseline.x, baseline.y - height, text_width(text, height), height}, height / 2};
  cv::putText(stencil.fine(), as_ascii(text), stencil.at(baseline), font, font_scale(height), 255,
              cvRound(height * fineness / 9), cv::LINE_AA);
  stencil.print({color});
}

std::string shortened(std::string_view text, double height, double width) {
  if (text_width(text, height) <= width) return std::string{text};
  std::string end = as_ascii(text);
  while (!end.empty() && text_width("..." + end, height) > width) end.erase(0, 1);
  return "..." + end;
}

}  // namespace augmill::preview
