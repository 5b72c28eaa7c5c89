#include "preview/overlay.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <functional>
#include <utility>

#include "annotation/raster.hpp"
#include "preview/paint.hpp"
#include "util/hash.hpp"
#include "util/overloaded.hpp"

namespace augmill::preview {
namespace {

constexpr Color ink_dark{16, 18, 22}, ink_white{255, 255, 255};

constexpr int tag_height = 13, tag_capital = 7, tag_padding = 3;

// Light enough for dark lettering, and far apart from their neighbours in the list.
constexpr std::array<Color, 11> class_palette{{{56, 217, 169},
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

// A mask's value 1 is usually the class with the id 0, so the two share a key.
std::uint64_t color_key(const Category& category) { return category.id ? *category.id : hash_of(category.name) >> 16; }
std::uint64_t color_key(std::uint64_t mask_value) { return mask_value - 1; }

// The cells of a coarse grid that a class touches.
constexpr int footprint_side = 16;
using Footprint = std::bitset<std::size_t{footprint_side} * footprint_side>;

std::map<std::uint64_t, Footprint> find_footprints(const Annotations& annotations) {
  std::map<std::uint64_t, Footprint> footprints;
  const auto cell = [](double position, int length) {
    return static_cast<int>(std::clamp(position * footprint_side / length, 0.0, footprint_side - 1.0));
  };
  const Size size = annotations.frame.size;
  for (const Object& object : annotations.objects) {
    const Box box = box_of(object.region);
    Footprint& footprint = footprints[color_key(*object.category)];
    for (int y = cell(box.y, size.height); y <= cell(box.y + box.height, size.height); ++y)
      for (int x = cell(box.x, size.width); x <= cell(box.x + box.width, size.width); ++x)
        footprint.set(y * footprint_side + x);
  }
  const int step = 1 + std::max(size.width, size.height) / 256;
  for (const MaskLayer& layer : annotations.masks)
    for (int y = 0; y < size.height; y += step)
      for (int x = 0; x < size.width; x += step)
        if (const std::uint64_t value = value_at(*layer.mask, std::int64_t{y} * size.width + x); value != 0)
          footprints[color_key(value)].set(cell(y, size.height) * footprint_side + cell(x, size.width));
  return footprints;
}

int color_distance(Color one, Color other) {
  return std::abs(one[0] - other[0]) + std::abs(one[1] - other[1]) + std::abs(one[2] - other[2]);
}

// A class gets the colour of its key, unless another class has that, or a neighbour has a similar one.
void assign_colors(const Annotations& annotations, ClassColors& colors) {
  constexpr std::size_t count = class_palette.size();
  constexpr int far_enough = 160;
  const auto footprints = find_footprints(annotations);
  std::array<Footprint, count> covered;
  std::array<int, count> uses{};
  for (const auto& [key, color] : colors) {
    ++uses.at(color);
    if (const auto footprint = footprints.find(key); footprint != footprints.end())
      covered.at(color) |= footprint->second;
  }
  for (const auto& [key, footprint] : footprints) {
    if (colors.contains(key)) continue;
    Footprint around = footprint | footprint << 1 | footprint >> 1;
    around |= around << footprint_side | around >> footprint_side;
    const auto merit = [&](std::size_t color) {
      int distance = far_enough;
      for (std::size_t other = 0; other < count; ++other)
        if ((covered.at(other) & around).any())
          distance = std::min(distance, color_distance(class_palette.at(color), class_palette.at(other)));
      return std::pair{distance, -uses.at(color)};
    };
    std::size_t best = key % count;
    for (std::size_t offset = 1; offset < count; ++offset)
      if (const std::size_t color = (key + offset) % count; merit(color) > merit(best)) best = color;
    colors[key] = best;
    ++uses.at(best);
    covered.at(best) |= footprint;
  }
}

class OverlayPainter {
 public:
  OverlayPainter(Size size, const ClassColors& colors, cv::Mat3b& canvas)
      : size_(size),
        scale_{1.0 * canvas.cols / size.width, 1.0 * canvas.rows / size.height},
        zoom_(std::max(1.0, std::max(canvas.cols, canvas.rows) / 320.0)),
        colors_(colors),
        canvas_(canvas) {}

  [[nodiscard]] const std::vector<NameTag>& tags() const { return tags_; }

  // Value 0 stays clear.
  void draw(const Mask& mask, double opacity) {
    tint([&](std::size_t pixel) { return value_at(mask, pixel); }, opacity,
         [&](std::uint64_t id) { return color_in(mask, id); });
  }

  void draw(const Object& object) {
    const Color color = color_of(color_key(*object.category));
    const auto polygon = [&](std::span<const Point> ring, double fill) {
      const Ring shown = scaled(ring);
      if (fill > 0) fill_polygon(canvas_, shown, {color, fill});
      stroke_polygon(canvas_, shown, 1.3 * zoom_, {color});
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
      fill_disc(canvas_, scaled(at), 3 * zoom_, {ink_dark, 0.8});
      fill_disc(canvas_, scaled(at), 2.2 * zoom_,
                {partner == slot ? ink_white : class_palette.at(partner > slot ? 3 : 4)});
      if (visibility == 1) fill_disc(canvas_, scaled(at), zoom_, {ink_dark});
    }
  }

  void place_name(const Object& object) {
    place_name(object.category->name, color_of(color_key(*object.category)),
               bounds(scaled(corners_of(box_of(object.region)))), std::holds_alternative<Box>(object.region));
  }

  // Names each class above its longest run of pixels, which lies in the class whatever its shape.
  void place_names(const Mask& mask, const MaskLegend& legend) {
    std::map<MaskValue, Box> longest;
    for (int y = 0; y < canvas_.rows; ++y)
      for (int start = 0, end = 0; start < canvas_.cols; start = end) {
        const MaskValue value = value_at(mask, source_pixel(start, y));
        while (end < canvas_.cols && value_at(mask, source_pixel(end, y)) == value) ++end;
        if (Box& run = longest[value]; end - start > run.width) run = {1.0 * start, 1.0 * y, 1.0 * (end - start), 1};
      }
    for (const auto& [value, run] : longest)
      if (const MaskClass one = legend.class_of(resolve_value(mask, value, legend.palette));
          one.role == PixelRole::object)
        place_name(one.name, value == 0 ? ink_white : color_in(mask, value), run, false);
  }

 private:
  // Unless it would cover another name, dwarf its object, or say again what the colour already does.
  void place_name(const std::string& name, Color color, const Box& box, bool boxed) {
    constexpr int most_of_a_class = 3;
    if (named_[name] == most_of_a_class) return;
    const int height = cvRound(tag_height * zoom_);
    const int width =
        cvCeil(std::min(text_width(name, tag_capital * zoom_), canvas_.cols / 2.0) + 2 * tag_padding * zoom_);
    const int left = cvRound(boxed ? box.x - 0.6 : box.x + (box.width - width) / 2);
    const cv::Rect area{std::max(0, std::min(left, canvas_.cols - width)), std::max(0, cvRound(box.y) - height), width,
                        height};
    const auto covers = [&](const NameTag& other) { return !(other.area & area).empty(); };
    if (std::ranges::any_of(tags_, covers) || (std::max(box.width, box.height) < height && !tags_.empty())) return;
    tags_.push_back({name, color, area});
    ++named_[name];
  }

  [[nodiscard]] Color color_in(const Mask& mask, MaskValue value) const {
    return value == void_value && !mask.palette.empty() ? ink_white : color_of(color_key(value));
  }

  // The pixel of the image that a pixel of the canvas shows.
  [[nodiscard]] std::size_t source_pixel(int x, int y) const {
    const int column = std::clamp(static_cast<int>((x + 0.5) / scale_.x), 0, size_.width - 1);
    const int row = std::clamp(static_cast<int>((y + 0.5) / scale_.y), 0, size_.height - 1);
    return static_cast<std::size_t>(row) * size_.width + column;
  }

  // A mask may have a value in too few pixels to have been given a colour.
  [[nodiscard]] Color color_of(std::uint64_t key) const {
    const auto color = colors_.find(key);
    return class_palette.at(color == colors_.end() ? key % class_palette.size() : color->second);
  }

  [[nodiscard]] Point scaled(Point point) const { return {point.x * scale_.x, point.y * scale_.y}; }

  [[nodiscard]] Ring scaled(std::span<const Point> ring) const {
    Ring result;
    for (const Point point : ring) result.push_back(scaled(point));
    return result;
  }

  // Tints each area of one value, and marks its edge.
  void tint(const std::function<std::uint64_t(std::size_t)>& value_of, double opacity,
            const std::function<Color(std::uint64_t)>& color) {
    const auto at = [&](int x, int y) { return value_of(source_pixel(x, y)); };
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
  double zoom_;  // Lines and names grow with a large canvas.
  const ClassColors& colors_;
  cv::Mat3b& canvas_;
  std::vector<NameTag> tags_;
  std::map<std::string, int> named_;  // By category.
};

}  // namespace

std::vector<NameTag> draw_overlay(const Annotations& annotations, ClassColors& colors, cv::Mat3b& canvas) {
  assign_colors(annotations, colors);
  OverlayPainter painter{annotations.frame.size, colors, canvas};
  for (const MaskLayer& layer : annotations.masks)
    painter.draw(*layer.mask, &layer == annotations.masks.data() ? 0.4 : 0);

  std::vector<std::reference_wrapper<const Object>> largest_first(annotations.objects.begin(),
                                                                  annotations.objects.end());
  std::ranges::sort(largest_first, std::greater{}, [](const Object& object) {
    const Box box = box_of(object.region);
    return std::pair{box.width * box.height, object.record};
  });
  for (const Object& object : largest_first) painter.draw(object);
  for (const Object& object : largest_first) painter.place_name(object);
  if (annotations.objects.empty() && !annotations.masks.empty() && annotations.legend &&
      annotations.legend->has_names())
    painter.place_names(*annotations.masks.front().mask, *annotations.legend);
  for (const Object& object : largest_first) painter.draw_keypoints(object);
  return painter.tags();
}

void draw_name_tag(const NameTag& tag, cv::Mat3b& canvas) {
  const double zoom = 1.0 * tag.area.height / tag_height, capital = tag_capital * zoom;
  canvas(tag.area & cv::Rect{{}, canvas.size()}) = cv::Vec3b{tag.color.data()};
  write_text(canvas, shortened(tag.name, capital, tag.area.width - tag_padding * zoom),
             {tag.area.x + tag_padding * zoom, tag.area.y + 9.5 * zoom}, capital, ink_dark);
}

}  // namespace augmill::preview
