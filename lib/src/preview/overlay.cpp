#include "preview/overlay.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "annotation/raster.hpp"
#include "preview/paint.hpp"
#include "util/hash.hpp"
#include "util/overloaded.hpp"

namespace augmill::preview {
namespace {

constexpr Color ink_dark{16, 18, 22}, ink_white{255, 255, 255};

// Light enough for dark lettering, and far apart from their neighbours in the list.
Color color_of(std::uint64_t number) {
  constexpr std::array<Color, 11> colors{{{56, 217, 169},
                                          {255, 212, 59},
                                          {247, 131, 172},
                                          {77, 171, 247},
                                          {255, 146, 43},
                                          {177, 151, 252},
                                          {169, 227, 75},
                                          {255, 107, 107},
                                          {102, 217, 232},
                                          {229, 153, 247},
                                          {222, 184, 135}}};
  return colors.at(number % colors.size());
}

Color color_of(const Category& category) { return color_of(category.id ? *category.id : hash_of(category.name) >> 40); }

class OverlayPainter {
 public:
  OverlayPainter(Size size, cv::Mat3b& canvas)
      : size_(size), scale_{1.0 * canvas.cols / size.width, 1.0 * canvas.rows / size.height}, canvas_(canvas) {}

  // Value 0 stays clear.
  void draw(const Mask& mask, double opacity) {
    tint([&](std::size_t pixel) { return value_at(mask, pixel); }, opacity,
         [&](std::uint64_t id) { return id == 255 && !mask.palette.empty() ? ink_white : color_of(id - 1); });
  }

  void draw(const Object& object) {
    const Color color = color_of(*object.category);
    const auto polygon = [&](std::span<const Point> ring, double fill) {
      const Ring shown = scaled(ring);
      if (fill > 0) fill_polygon(canvas_, shown, {color, fill});
      stroke_polygon(canvas_, shown, 1.3, {color});
    };
    std::visit(Overloaded{
                   [&](const Box& box) { polygon(corners_of(box), 0); },
                   [&](const OrientedBox& box) { polygon(box, 0.15); },
                   [&](const MultiPolygon& rings) {
                     for (const Ring& ring : rings) polygon(ring, 0.3);
                   },
                   [&](const Polylines& lines) {
                     for (Ring line : lines.parts) {
                       if (line.size() == 1) fill_disc(canvas_, scaled(line.front()), 2.5, {color});
                       const Ring back(line.rbegin(),
                                       line.rend());  // There and back, it closes without an edge of its own.
                       line.insert(line.end(), back.begin(), back.end());
                       polygon(line, 0);
                     }
                   },
                   [&](const RleMask& rle) {
                     const auto pixels = unpacked(rle);
                     tint([&](std::size_t pixel) { return pixels[pixel]; }, 0.3, [&](std::uint64_t) { return color; });
                   },
               },
               object.region);
  }

  // The two sides differ in colour, so that a wrong mirror shows. Hidden points are hollow.
  void draw_keypoints(const Object& object) {
    for (int slot = 0; slot < std::ssize(object.keypoints); ++slot) {
      const auto& [at, visibility] = object.keypoints[slot];
      if (visibility == 0) continue;
      const int partner = slot < std::ssize(object.category->flip_index) ? object.category->flip_index[slot] : slot;
      fill_disc(canvas_, scaled(at), 3, {ink_dark, 0.8});
      fill_disc(canvas_, scaled(at), 2.2, {partner == slot ? ink_white : color_of(partner > slot ? 3 : 4)});
      if (visibility == 1) fill_disc(canvas_, scaled(at), 1, {ink_dark});
    }
  }

  // Unless it would cover another name, dwarf its object, or say again what the colour already does.
  void draw_name(const Object& object) {
    constexpr int capital = 7, height = 13, padding = 3, most_of_a_class = 3;
    if (named_[object.category->name] == most_of_a_class) return;
    const Box box = bounds(scaled(corners_of(box_of(object.region))));
    const std::string name = shortened(object.category->name, capital, canvas_.cols / 2.0);
    const int width = cvCeil(text_width(name, capital)) + 2 * padding;
    const bool boxed = std::holds_alternative<Box>(object.region);
    const int left = cvRound(boxed ? box.x - 0.6 : box.x + (box.width - width) / 2);
    const cv::Rect tag{std::max(0, std::min(left, canvas_.cols - width)), std::max(0, cvRound(box.y) - height), width,
                       height};
    const auto covers = [&](const cv::Rect& other) { return !(other & tag).empty(); };
    if (std::ranges::any_of(tags_, covers) || (std::max(box.width, box.height) < height && !tags_.empty())) return;
    tags_.push_back(tag);
    ++named_[object.category->name];
    canvas_(tag & cv::Rect{{}, canvas_.size()}) = cv::Vec3b{color_of(*object.category).data()};
    write_text(canvas_, name, {1.0 * tag.x + padding, tag.y + 9.5}, capital, ink_dark);
  }

 private:
  [[nodiscard]] Point scaled(Point point) const { return {point.x * scale_.x, point.y * scale_.y}; }

  [[nodiscard]] Ring scaled(std::span<const Point> ring) const {
    Ring result;
    for (const Point point : ring) result.push_back(scaled(point));
    return result;
  }

  // Tints each area of one value, and marks its edge.
  void tint(const std::function<std::uint64_t(std::size_t)>& value_of, double opacity,
            const std::function<Color(std::uint64_t)>& color) {
    const auto at = [&](int x, int y) {
      const int column = std::clamp(static_cast<int>((x + 0.5) / scale_.x), 0, size_.width - 1);
      const int row = std::clamp(static_cast<int>((y + 0.5) / scale_.y), 0, size_.height - 1);
      return value_of(static_cast<std::size_t>(row) * size_.width + column);
    };
    for (int y = 0; y < canvas_.rows; ++y)
      for (int x = 0; x < canvas_.cols; ++x) {
        const std::uint64_t value = at(x, y);
        if (value == 0) continue;
        const bool edge =
            at(x - 1, y) != value || at(x + 1, y) != value || at(x, y - 1) != value || at(x, y + 1) != value;
        blend(canvas_(y, x), color(value), edge ? 0.9 : opacity);
      }
  }

  Size size_;
  Point scale_;
  cv::Mat3b& canvas_;
  std::vector<cv::Rect> tags_;
  std::map<std::string, int> named_;  // By category.
};

}  // namespace

void draw_overlay(const Annotations& annotations, cv::Mat3b& canvas) {
  OverlayPainter painter{annotations.frame.size, canvas};
  for (const MaskLayer& layer : annotations.masks)
    painter.draw(*layer.mask, &layer == annotations.masks.data() ? 0.4 : 0);

  std::vector<std::reference_wrapper<const Object>> largest_first(annotations.objects.begin(),
                                                                  annotations.objects.end());
  std::ranges::sort(largest_first, std::greater{}, [](const Object& object) {
    const Box box = box_of(object.region);
    return std::pair{box.width * box.height, object.record};
  });
  for (const Object& object : largest_first) painter.draw(object);
  for (const Object& object : largest_first) painter.draw_name(object);
  for (const Object& object : largest_first) painter.draw_keypoints(object);
}

}  // namespace augmill::preview
