#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "augmill/error.hpp"
#include "dataset/dataset.hpp"
#include "dataset/text.hpp"
#include "dataset/yolo/rows.hpp"

namespace augmill {
namespace {

constexpr const char* pose_hint = "For keypoints, put kpt_shape in a data.yaml.";

double number_in_row(std::string_view word) {
  if (const auto value = parse_number(word)) return *value;
  const bool punctuated = word.find_first_of(",;") != std::string_view::npos;
  throw InputError{
      Diagnostic{.message = fmt::format("\"{}\" is not a usable number", word.substr(0, 40)),
                 .hint = punctuated ? "Separate the fields with spaces, and write decimals with a point." : ""}};
}

// The fields of one row.
class RowReader {
 public:
  RowReader(std::string_view line, Size size) : words_(split_words(line)), size_(size) {
    for (const std::string_view word : words_) values_.push_back(number_in_row(word));
  }

  Object read(const YoloConfig& config, const Categories& categories) {
    if (values_[0] < 0 || values_[0] != std::floor(values_[0]))
      throw InputError{fmt::format("the class is {}, but must be a whole number, 0 or more", words_[0])};
    const std::int64_t id = config.class_id(static_cast<std::int64_t>(values_[0]));
    Object object{.category = categories.with_id(id)};
    if (!object.category) object.category = unlisted(yolo_category(id, config));
    if (config.task == "obb") {
      expect(9, "an oriented box has a class and four corners", "If the rows are polygons, give --labels yolo-seg.");
      object.region = OrientedBox{point(1), point(3), point(5), point(7)};
    } else if (config.keypoints > 0) {
      expect(5 + config.keypoints * config.keypoint_fields,
             "with this kpt_shape, a row has a class, a box and the keypoints");
      object.region = box();
      read_keypoints(config.keypoint_fields, object);
    } else if (values_.size() <= 6) {
      expect(5, "a box has a class, a centre, a width and a height");
      object.region = box();
    } else {
      object.region = MultiPolygon{polygon()};
    }
    if (used_ < values_.size()) object.score = confidence();
    object.native = row();
    return object;
  }

  // Whether a polygon could as well be a box in the image, followed by two other fields or by keypoints inside it.
  [[nodiscard]] bool starts_with_box() const {
    constexpr double slack = 0.02;
    const double x = values_[1], y = values_[2], half_width = values_[3] / 2, half_height = values_[4] / 2;
    if (std::min({x - half_width, y - half_height, 1 - x - half_width, 1 - y - half_height}) < -slack) return false;
    const auto holds = [&](std::size_t at) {
      return std::abs(values_[at] - x) <= half_width + slack && std::abs(values_[at + 1] - y) <= half_height + slack;
    };
    const auto holds_keypoints = [&](std::size_t fields) {
      if ((values_.size() - 5) % fields != 0) return false;
      std::size_t outside = 0;
      for (std::size_t at = 5; at < values_.size(); at += fields) {
        if (fields == 3 && values_[at + 2] != std::floor(values_[at + 2])) return false;
        if (values_[at] + values_[at + 1] > 0 && !holds(at)) ++outside;
      }
      return outside <= ((values_.size() - 5) / fields >= 8 ? 1 : 0);  // A hand may reach out of its box.
    };
    // One keypoint; or a confidence and the id of a track.
    if (values_.size() == 7)
      return (!holds(3) || point(1) == point(3)) && (holds(5) || values_[5] >= 1 || values_[6] >= 1);
    if (values_.size() % 3 == 2 && std::ranges::count(std::span{values_}.subspan(7), 2.0) > 0) return true;  // Visible.
    if (std::ranges::count(values_, -1.0) >= 2) return true;  // An absent keypoint.
    // A polygon's second point lies among the others. Where a width and height do too, the shape tells.
    return holds_keypoints(3) || (holds_keypoints(2) && (!holds(3) || crosses_itself() || surrounds_centre()));
  }

 private:
  // Whether the later points fill much of the box, on all sides of its centre, which would be a polygon's first vertex.
  [[nodiscard]] bool surrounds_centre() const {
    Ring rest;
    for (std::size_t at = 5; at < values_.size(); at += 2) rest.push_back(point(at));
    const Box span = bounds(rest);
    const Point centre = point(1), least = 0.15 * point(3);
    return std::min(centre.x - span.x, span.x + span.width - centre.x) > least.x &&
           std::min(centre.y - span.y, span.y + span.height - centre.y) > least.y;
  }

  // Looks at the first edges only, as it compares them all.
  [[nodiscard]] bool crosses_itself() const {
    const std::size_t count = values_.size() / 2, edges = std::min<std::size_t>(count, 64);
    const auto at = [&](std::size_t index) { return point(1 + 2 * (index % count)); };
    const auto straddles = [&](std::size_t one, std::size_t other) {
      constexpr double rounding = 1e-6;  // The two edges of a bridge lie on each other.
      const Point along = at(other + 1) - at(other);
      return cross(along, at(one) - at(other)) * cross(along, at(one + 1) - at(other)) < -rounding;
    };
    for (std::size_t one = 2; one < edges; ++one)
      for (std::size_t other = 0; other + 1 < one; ++other)
        if (straddles(one, other) && straddles(other, one)) return true;
    return false;
  }

  [[nodiscard]] YoloRow row() const {
    YoloRow row;
    for (std::size_t field = 1; field < used_; ++field) (row.fields += ' ') += words_[field];
    return row;
  }

  // One more is a confidence.
  void expect(std::size_t count, std::string_view why, const char* hint = "") {
    if (values_.size() != count && values_.size() != count + 1)
      throw InputError{Diagnostic{
          .message = fmt::format("the row has {} fields, not {}: {}", values_.size(), count, why), .hint = hint}};
    used_ = count;
  }

  // Any other number may be an angle, without which the box would be wrong.
  [[nodiscard]] double confidence() const {
    if (values_.back() >= 0 && values_.back() <= 1) return values_.back();
    throw InputError{Diagnostic{
        .message =
            fmt::format("the row ends with the extra field {}, which is not a confidence from 0 to 1", words_.back()),
        .hint = "Remove the field. If it is an angle, give the four corners of the box instead."}};
  }

  [[nodiscard]] Point point(std::size_t at) const {
    for (const std::size_t field : {at, at + 1})
      if (values_[field] < -1 || values_[field] >= 2)
        throw InputError{
            Diagnostic{.message = fmt::format("field {} is {}, but must be a fraction of the image's size, not pixels",
                                              field + 1, words_[field]),
                       .hint = values_[field] == 2 && field > 6 ? pose_hint : ""}};
    return {values_[at] * size_.width, values_[at + 1] * size_.height};
  }

  [[nodiscard]] Box box() const {
    const Point centre = point(1), extent = point(3);
    if (extent.x < 0 || extent.y < 0) throw InputError{"the box has a negative width or height"};
    return between(centre - 0.5 * extent, centre + 0.5 * extent);
  }

  Ring polygon() {
    if (values_.size() % 2 == 0)
      throw InputError{Diagnostic{
          .message =
              fmt::format("the row has {} fields, but a polygon has a class and pairs of x and y", values_.size()),
          .hint = pose_hint}};
    used_ = values_.size();
    Ring ring;
    for (std::size_t at = 1; at < used_; at += 2) ring.push_back(point(at));
    return ring;
  }

  // Without a flag, a point is absent if it is negative, or at the very origin, where converters put such points.
  void read_keypoints(std::size_t fields, Object& object) const {
    for (std::size_t at = 5; at < used_; at += fields) {
      const double x = values_[at], y = values_[at + 1];
      const double visibility = fields == 3 ? values_[at + 2] : x < 0 || y < 0 || x + y == 0 ? 0 : 2;
      object.keypoints.push_back(visibility > 0 ? Keypoint{point(at), visibility} : Keypoint{});
      // Ultralytics skips an image for a point that lies outside, even if the point is absent.
      if (std::min(x, y) < -0.01 || std::max(x, y) > 1.01) object.changed = true;
    }
  }

  std::vector<std::string_view> words_;
  std::vector<double> values_;
  Size size_;
  std::size_t used_ = 0;
};

}  // namespace

Category yolo_category(std::int64_t id, const YoloConfig& config) {
  const auto name = config.names.find(id);
  const auto points = config.keypoint_names.find(id);
  return {
      .id = id,
      .name = name != config.names.end() ? name->second : std::to_string(id),
      .keypoints = points != config.keypoint_names.end() ? points->second : std::vector<std::string>(config.keypoints),
      .flip_index = config.flip_index};
}

Annotations parse_yolo_rows(std::string_view text, std::string_view origin, const Frame& frame,
                            const YoloConfig& config, const Categories& categories, bool requires_names) {
  Annotations annotations = Annotations::of_objects(frame);
  std::size_t rows = 0;
  int number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    if (line.empty()) continue;
    try {
      Object object = RowReader{line, frame.size}.read(config, categories);
      object.record = rows++;
      if (!config.names.empty() && !config.names.contains(*object.category->id))
        report_unnamed(annotations,
                       fmt::format("class {} is not in the list of class names", split_words(line).front()),
                       requires_names);
      annotations.add(std::move(object));
    } catch (const InputError& error) {
      throw InputError{error.about(origin, number)};
    }
  }
  return annotations;
}

bool could_be_pose(std::string_view row) try {
  return split_words(row).size() > 6 && RowReader{row, {640, 640}}.starts_with_box();
} catch (const InputError&) {
  return false;
}

}  // namespace augmill
