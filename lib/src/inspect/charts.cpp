#include "inspect/charts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "preview/paint.hpp"

namespace augmill {
namespace {

using preview::text_width;
using preview::write_text;

constexpr Color page_color{22, 25, 31}, plot_color{32, 36, 45}, grid_color{52, 58, 70};
constexpr Color heading_color{236, 239, 244}, axis_color{160, 170, 186};
constexpr double heading_capital = 12, axis_capital = 9;
constexpr int page_width = 1200, page_margin = 28, plot_side = 300, bar_pitch = 20;
constexpr std::size_t most_bars = 40;

struct SplitColor {
  const char* name;
  Color color;
};

// From Okabe and Ito's palette, which colour-blind readers tell apart.
constexpr auto split_colors = std::to_array<SplitColor>(
    {{"train", {86, 180, 233}}, {"val", {230, 159, 0}}, {"test", {0, 158, 115}}, {"minival", {204, 121, 167}}});

// From 0 to 1, through blue and green to yellow.
Color heat_color(double level) {
  constexpr std::array<Color, 3> stops{{{52, 78, 140}, {40, 170, 135}, {250, 230, 60}}};
  const std::size_t low = level < 0.5 ? 0 : 1;
  cv::Vec3b pixel{stops.at(low).data()};
  preview::blend(pixel, stops.at(low + 1), 2 * level - static_cast<double>(low));
  return {pixel[0], pixel[1], pixel[2]};
}

using ClassTotal = std::pair<std::string, std::int64_t>;

class Page {
 public:
  explicit Page(int height) : canvas_(height, page_width, cv::Vec3b{page_color.data()}) {}

  [[nodiscard]] cv::Mat3b image() const { return canvas_; }

  void heading(const std::string& text, int x, int y) {
    write_text(canvas_, text, {1.0 * x, 1.0 * y}, heading_capital, heading_color);
  }

  void legend(const Inspection& inspection, int y) {
    int x = page_margin;
    for (const auto& [name, color] : split_colors) {
      const auto split = inspection.splits.find(name);
      if (split == inspection.splits.end()) continue;
      const std::string words = fmt::format("{}: {} image{}", name, split->second.images, plural(split->second.images));
      fill({x, y - 10, 12, 12}, color);
      label(words, x + 18, y, 0);
      x += 46 + static_cast<int>(text_width(words, axis_capital));
    }
  }

  void class_bars(const Inspection& inspection, std::span<const ClassTotal> totals, int top) {
    constexpr int left = 200, length = page_width - left - 90;
    const double tick = tick_for(static_cast<double>(totals.front().second));
    const int ticks = static_cast<int>(std::ceil(static_cast<double>(totals.front().second) / tick));
    const int height = bar_pitch * static_cast<int>(totals.size());
    for (int index = 0; index <= ticks; ++index) {
      fill({left + index * length / ticks, top, 1, height}, grid_color);
      label(fmt::format("{:.0f}", index * tick), left + index * length / ticks, top + height + 16, 0.5);
    }
    for (int y = top; const auto& [name, total] : totals) {
      label(preview::shortened(name, axis_capital, left - page_margin - 10), left - 10, y + 14, 1);
      int x = left;
      for (double sum = 0; const auto& [split_name, color] : split_colors) {
        const auto split = inspection.splits.find(split_name);
        if (split == inspection.splits.end() || !split->second.classes.contains(name)) continue;
        sum += static_cast<double>(split->second.classes.at(name));
        const int end = std::max(x + 1, left + cvRound(sum / (ticks * tick) * length));
        fill({x, y + 3, end - x, bar_pitch - 6}, color);
        x = end;
      }
      label(std::to_string(total), x + 6, y + 14, 0);
      y += bar_pitch;
    }
  }

  void image_sizes(const std::map<std::pair<int, int>, std::int64_t>& sizes, cv::Point corner) {
    int longest = 1;
    std::int64_t most = 1;
    for (const auto& [size, count] : sizes) {
      longest = std::max({longest, size.first, size.second});
      most = std::max(most, count);
    }
    const double tick = tick_for(longest * 1.05), end = tick * std::ceil(longest * 1.05 / tick);
    axes(corner, "Image sizes", "width (across) and height (up), in pixels", {tick, end, false});
    for (const auto& [size, count] : sizes)
      preview::fill_disc(
          canvas_, {corner.x + size.first / end * plot_side, corner.y + (1 - size.second / end) * plot_side},
          2.5 + 7 * std::sqrt(static_cast<double>(count - 1) / static_cast<double>(most)), {heading_color, 0.6});
    label(fmt::format("{} size{}; the largest dot is {} image{}", sizes.size(), plural(std::ssize(sizes)), most,
                      plural(most)),
          corner.x + plot_side / 2, corner.y + plot_side + 56, 0.5);
  }

  void heat_map(const Histogram2D& histogram, cv::Point corner, const char* title, const char* words, bool is_down) {
    constexpr int bins = Histogram2D::bins;
    axes(corner, title, words, {0.25, 1, is_down});
    std::int64_t most = 1;
    for (const auto& row : histogram.counts) most = std::max(most, std::ranges::max(row));
    const auto edge = [](int bin) { return bin * plot_side / bins; };
    for (int y = 0; y < bins; ++y)
      for (int x = 0; x < bins; ++x)
        if (const std::int64_t count = histogram.counts.at(is_down ? y : bins - 1 - y).at(x); count > 0)
          fill({corner.x + edge(x), corner.y + edge(y), edge(x + 1) - edge(x), edge(y + 1) - edge(y)},
               heat_color(most == 1 ? 1 : std::log(count) / std::log(most)));

    constexpr int key = 100;
    const cv::Point at{corner.x + (plot_side - key) / 2 - 20, corner.y + plot_side + 56};
    for (int x = 0; x < key; ++x) fill({at.x + x, at.y - 9, 1, 10}, heat_color(most == 1 ? 1 : 1.0 * x / key));
    label("1", at.x - 6, at.y, 1);
    label(fmt::format("{} box{}", most, most == 1 ? "" : "es"), at.x + key + 6, at.y, 0);
  }

 private:
  struct Scale {
    double tick, end;
    bool is_down;  // As y is in an image.
  };

  static const char* plural(std::int64_t count) { return count == 1 ? "" : "s"; }

  void fill(cv::Rect rect, Color color) { canvas_(rect & cv::Rect{{}, canvas_.size()}) = cv::Vec3b{color.data()}; }

  // `anchor` is the fraction of the text that lies left of x.
  void label(const std::string& text, int x, int y, double anchor) {
    write_text(canvas_, text, {x - anchor * text_width(text, axis_capital), 1.0 * y}, axis_capital, axis_color);
  }

  void axes(cv::Point corner, const char* title, const char* words, Scale scale) {
    heading(title, corner.x, corner.y - 14);
    fill({corner.x, corner.y, plot_side, plot_side}, plot_color);
    for (int index = 0; index * scale.tick <= scale.end; ++index) {
      const int offset = cvRound(index * scale.tick / scale.end * plot_side);
      const int y = corner.y + (scale.is_down ? offset : plot_side - offset);
      fill({corner.x + offset, corner.y, 1, plot_side}, grid_color);
      fill({corner.x, y, plot_side, 1}, grid_color);
      label(fmt::format("{:g}", index * scale.tick), corner.x + offset, corner.y + plot_side + 17, 0.5);
      label(fmt::format("{:g}", index * scale.tick), corner.x - 7, y + 4, 1);
    }
    label(words, corner.x + plot_side / 2, corner.y + plot_side + 37, 0.5);
  }

  cv::Mat3b canvas_;
};

}  // namespace

double tick_for(double most) {
  for (double power = 1;; power *= 10)
    for (const double factor : {1, 2, 5})
      if (5 * factor * power >= most) return factor * power;
}

void Histogram2D::add(Point point) {
  const auto bin = [](double value) { return static_cast<std::size_t>(std::clamp(value * bins, 0.0, bins - 1.0)); };
  ++counts.at(bin(point.y)).at(bin(point.x));
  ++total;
}

void Distributions::add(const Box& box) {
  box_sizes.add({box.width, box.height});
  box_centres.add({box.x + box.width / 2, box.y + box.height / 2});
}

cv::Mat3b draw_charts(const Inspection& inspection, const Distributions& distributions, bool counts_images) {
  const std::vector<ClassTotal> totals = class_totals(inspection);
  const std::span shown = std::span{totals}.first(std::min(totals.size(), most_bars));
  constexpr int bars_top = 112;
  const int plots_top = bars_top + (shown.empty() ? 0 : bar_pitch * static_cast<int>(shown.size()) + 76);

  Page page{plots_top + plot_side + 80};
  page.heading(fmt::format("Labels: {}   Images: {}   Problems: {}", inspection.format, inspection.images,
                           inspection.problems.size()),
               page_margin, 36);
  page.legend(inspection, 62);
  if (!shown.empty()) {
    page.heading(fmt::format("{} by class{}", counts_images ? "Images" : "Objects",
                             shown.size() < totals.size()
                                 ? fmt::format(": the {} most frequent of {}", shown.size(), totals.size())
                                 : ""),
                 page_margin, bars_top - 12);
    page.class_bars(inspection, shown, bars_top);
  }

  constexpr int left = 80, pitch = 390;
  page.image_sizes(distributions.image_sizes, {left, plots_top});
  if (distributions.box_sizes.total > 0) {
    page.heat_map(distributions.box_sizes, {left + pitch, plots_top}, "Box sizes",
                  "width (across) and height (up), relative to the image", false);
    page.heat_map(distributions.box_centres, {left + 2 * pitch, plots_top}, "Box centres", "position in the image",
                  true);
  }
  return page.image();
}

}  // namespace augmill
