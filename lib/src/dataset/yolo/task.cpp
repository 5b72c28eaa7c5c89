// A row of more than six fields may be a polygon, an oriented box or a pose. One row cannot tell, but a dataset can.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/oriented_box.hpp"
#include "augmill/error.hpp"
#include "dataset/layout/infer.hpp"
#include "dataset/text.hpp"
#include "dataset/yolo/rows.hpp"
#include "dataset/yolo/source.hpp"

namespace augmill {
namespace {

// The first rows of one label file.
struct SampledRows {
  const Sample* sample;
  std::vector<std::string> lines;
};

// The first file that has rows, from each of some equal stretches of the samples.
std::vector<SampledRows> sample_rows(std::span<const Sample> samples) {
  constexpr std::size_t most_files = 128, most_lines = 32, most_bytes = 1 << 14;
  std::vector<std::size_t> starts = spread_positions(samples.size(), most_files);
  starts.push_back(samples.size());
  std::vector<SampledRows> files;
  for (std::size_t stretch = 0; stretch + 1 < starts.size(); ++stretch)
    for (const Sample& sample : samples.subspan(starts[stretch], starts[stretch + 1] - starts[stretch])) {
      const File file = sample.label_files.back().file;
      const std::string head = file ? file.text_head(most_bytes) : "";
      if (trimmed(head).empty()) continue;
      std::vector<std::string_view> lines = split_lines(head);
      if (head.size() >= most_bytes / 4 && lines.size() > 1) lines.pop_back();  // It may be cut off.
      lines.resize(std::min(lines.size(), most_lines));
      files.push_back({&sample, {lines.begin(), lines.end()}});
      break;
    }
  return files;
}

// A turned rectangle is one only in pixels, so this takes the size of the image. A square stands in if it is
// unreadable.
Size size_of_image(const Sample& sample, bool in_stored_frame) {
  for (const std::size_t count : {1 << 17, 1 << 25}) try {
      const std::string head = sample.image.head(count);
      return frame_of(read_header(Bytes{head.begin(), head.end()}, {}), in_stored_frame).size;
    } catch (const InputError&) {
      continue;
    }
  return {1, 1};
}

// How much of its least rectangle each row of four points fills.
void add_fills(const SampledRows& file, const Reading& reading, std::vector<double>& fills) {
  const Size size = size_of_image(*file.sample, reading.input.labels_in_stored_frame);
  for (const std::string& line : file.lines) {
    std::vector<double> values;
    for (const std::string_view word : split_words(line)) values.push_back(parse_number(word).value_or(0));
    if (values.empty()) continue;
    const std::span corners = std::span{values}.subspan(1, 8);
    // A polygon that a crop of augmill cut to the image's edge may be a rectangle by chance.
    const auto [least, most] = std::ranges::minmax(corners);
    if (reading.is_own_output && least >= 0 && most <= 1 && (least == 0 || most == 1)) continue;
    Ring ring;
    for (std::size_t at = 0; at < 8; at += 2) ring.push_back({corners[at] * size.width, corners[at + 1] * size.height});
    const OrientedBox rectangle = least_rectangle({ring});
    if (const double filled = area(Ring(rectangle.begin(), rectangle.end())); filled > 0)
      fills.push_back(area(ring) / filled);
  }
}

bool are_rectangles(std::span<const SampledRows> files, const Reading& reading) {
  constexpr std::size_t most_images = 15;
  constexpr double least_fill = 0.9;  // DOTA's boxes were drawn freely, and fill 0.96.
  std::vector<double> fills;
  for (const std::size_t at : spread_positions(files.size(), most_images)) add_fills(files[at], reading, fills);
  std::ranges::sort(fills);
  return !fills.empty() && fills[(fills.size() - 1) / 2] >= least_fill;
}

}  // namespace

std::string infer_yolo_task(Reading& reading, bool may_be_oriented) {
  const std::vector<SampledRows> files = sample_rows(reading.dataset.samples);
  std::size_t rows = 0, longer = 0, quadrangles = 0, poses = 0;
  Diagnostic example{
      .message = "most rows of the dataset look like poses (a box and further fields), but there is no kpt_shape",
      .hint =
          "For poses, put kpt_shape in a data.yaml. For polygons, give --labels yolo-seg. Otherwise, "
          "remove the other fields after each box."};
  for (const SampledRows& file : files)
    for (int number = 0; const std::string& line : file.lines) {
      ++number;
      const std::size_t fields = split_words(line).size();
      if (fields > 0) ++rows;
      if (fields > 6) ++longer;
      if (fields == 9 || fields == 10) ++quadrangles;  // A prediction ends in its confidence.
      if (fields <= 6 || !could_be_pose(line) || ++poses > 1) continue;
      example.file = file.sample->label_files.back().file.name();
      example.line = number;
    }
  if (longer == 0) return "";
  if (may_be_oriented && quadrangles == rows && are_rectangles(files, reading)) return "obb";
  if (2 * poses > rows) reading.refuse(std::move(example));
  return "segment";
}

}  // namespace augmill
