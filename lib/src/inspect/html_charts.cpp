// The charts of the HTML report, as markup and SVG.

#include <algorithm>
#include <cmath>
#include <map>

#include "inspect/html_report.hpp"

namespace augmill {
namespace {

using preview::Html;
using preview::html;

constexpr double svg_side = 260, svg_left = 52, svg_top = 8;

struct SvgAxes {
  const char *across, *up;
  double tick, end;
  bool is_down = false;  // As y is in an image.
  const char* unit = "";
};

Html svg_plot(const char* title, const std::string& caption, const SvgAxes& axes, const Html& marks) {
  Html grid;
  for (int index = 0; index * axes.tick <= axes.end; ++index) {
    const double value = index * axes.tick, x = value / axes.end * svg_side, y = axes.is_down ? x : svg_side - x;
    grid += html(
        R"(<line x1="{0:.1f}" x2="{0:.1f}" y2="{2}"/><line y1="{1:.1f}" y2="{1:.1f}" x2="{2}"/>)"
        R"(<text x="{0:.1f}" y="{2}" dy="15">{3:.0f}{4}</text><text class="end" x="-6" y="{1:.1f}" dy="4">{3:.0f}{4}</text>)",
        x, y, svg_side, value, axes.unit);
  }
  return html(
      R"svg(<div class="card"><h3>{0}</h3><p class="quiet">{1}</p>)svg"
      R"svg(<svg class="plot" viewBox="{2} {3} 330 304" role="img" aria-label="{0}">{4}{5})svg"
      R"svg(<text x="{6}" y="292">{7}</text><text transform="rotate(-90)" x="-{6}" y="-39">{8}</text></svg></div>)svg",
      title, caption, -svg_left, -svg_top, grid, marks, svg_side / 2, axes.across, axes.up);
}

Html svg_image_sizes(const std::map<std::pair<int, int>, std::int64_t>& sizes) {
  int longest = 1;
  for (const auto& [size, count] : sizes) longest = std::max({longest, size.first, size.second});
  const double tick = tick_for(longest * 1.05), end = tick * std::ceil(longest * 1.05 / tick);
  // Sizes that would cover each other share a dot, which bounds their number.
  constexpr double steps = 80;
  std::map<std::pair<double, double>, double> dots;
  double most = 1;
  for (const auto& [size, count] : sizes)
    most = std::max(most, dots[{std::round(size.first / end * steps), std::round(size.second / end * steps)}] +=
                          static_cast<double>(count));
  Html marks;
  for (const auto& [at, count] : dots)
    marks += html(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" opacity=".55"/>)", at.first / steps * svg_side,
                  (1 - at.second / steps) * svg_side, 2.5 + 7 * std::sqrt((count - 1) / most));
  const auto& [usual, count] = *std::ranges::max_element(sizes, {}, [](const auto& entry) { return entry.second; });
  return svg_plot("Image sizes",
                  sizes.size() == 1 ? fmt::format("All are {} × {}.", usual.first, usual.second)
                                    : fmt::format("Of {} sizes, {} × {} is the most common.",
                                                  with_commas(std::ssize(sizes)), usual.first, usual.second),
                  {"width in pixels", "height in pixels", tick, end}, marks);
}

Html svg_heat_map(const Histogram2D& histogram, const char* title, const char* caption, const SvgAxes& axes) {
  constexpr int bins = Histogram2D::bins;
  std::int64_t most = 1;
  for (const auto& row : histogram.counts) most = std::max(most, std::ranges::max(row));
  Html marks;
  for (int y = 0; y < bins; ++y)
    for (int x = 0; x < bins; ++x)
      if (const std::int64_t count = histogram.counts.at(axes.is_down ? y : bins - 1 - y).at(x); count > 0)
        marks += html(R"(<rect x="{0}" y="{1}" width="{2}" height="{2}" opacity="{3:.2f}"><title>{4}</title></rect>)",
                      x * svg_side / bins, y * svg_side / bins, svg_side / bins,
                      most == 1 ? 1 : 0.25 + 0.75 * std::log(count) / std::log(most), count);
  return svg_plot(title, caption, axes, marks);
}

Html class_bar(const Inspection& inspection, const std::string& name, std::int64_t longest) {
  Html parts;
  for (const char* split : split_order)
    if (const auto contents = inspection.splits.find(split); contents != inspection.splits.end())
      if (const auto count = contents->second.classes.find(name); count != contents->second.classes.end())
        parts += html(R"(<i style="--color:var(--{0});width:{1:.2f}%" title="{0}: {2}"></i>)", split,
                      84 * static_cast<double>(count->second) / static_cast<double>(longest), count->second);
  return parts;
}

}  // namespace

std::string with_commas(std::int64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

Html html_charts(const Inspection& inspection, const Distributions& distributions, bool counts_images) {
  constexpr std::size_t first_classes = 20, most_classes = 1000;
  Html legend;
  for (const char* split : split_order)
    if (const auto contents = inspection.splits.find(split); contents != inspection.splits.end())
      legend += html(R"html(<span class="split" style="--color:var(--{0})">{0}: {1} image{2}</span>)html", split,
                     with_commas(contents->second.images), contents->second.images == 1 ? "" : "s");

  const auto totals = class_totals(inspection);
  Html first, rest;
  for (std::size_t at = 0; at < std::min(totals.size(), most_classes); ++at)
    (at < first_classes ? first : rest) +=
        html(R"(<bdi>{}</bdi><span class="bar">{}{}</span>)", totals[at].first,
             class_bar(inspection, totals[at].first, totals.front().second), with_commas(totals[at].second));
  Html bars = html(R"(<div class="bars">{}</div>)", first);
  if (totals.size() > first_classes)
    bars += html(R"(<details><summary>{} more{}</summary><div class="bars">{}</div></details>)",
                 std::min(totals.size(), most_classes) - first_classes,
                 totals.size() > most_classes ? ". augmill inspect --json lists all classes" : "", rest);

  Html plots = svg_image_sizes(distributions.image_sizes);
  if (distributions.box_sizes.total > 0) {
    plots += svg_heat_map(distributions.box_sizes, "Object sizes", "Width and height, as a percentage of the image's.",
                          {"width", "height", 25, 100, false, "%"});
    plots += svg_heat_map(distributions.box_centres, "Object centres", "The position of each object in its image.",
                          {"from the left", "from the top", 25, 100, true, "%"});
  }
  const char* title = counts_images ? "Images by class" : "Objects by class";
  return html(R"(<div class="card"><h3>{}</h3><p class="legend quiet">{}</p>{}</div><div class="charts">{}</div>)",
              totals.empty() ? "Splits" : title, legend, bars, plots);
}

}  // namespace augmill
