#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <optional>
#include <utility>

#include "dataset/labelme/shapes.hpp"
#include "dataset/text.hpp"
#include "util/join.hpp"
#include "util/overloaded.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

using JsonChanges = std::vector<std::pair<std::string_view, std::string>>;

// The members of `original` in their order, with `changes` in their place or else at the end.
std::string changed_object(JsonView original, const JsonChanges& changes, std::string_view separator) {
  JsonChanges fields;
  std::vector<bool> is_placed(changes.size());
  for (const auto& [key, value] : original.members()) {
    const auto change = std::ranges::find(changes, key, &JsonChanges::value_type::first);
    if (change == changes.end()) {
      value.append_to(fields.emplace_back(key, "").second);
    } else if (!is_placed[change - changes.begin()]) {
      is_placed[change - changes.begin()] = true;
      fields.push_back(*change);
    }
  }
  for (std::size_t index = 0; index < changes.size(); ++index)
    if (!is_placed[index]) fields.push_back(changes[index]);
  return join(fields, separator,
              [](const auto& field) { return fmt::format("\"{}\": {}", field.first, field.second); });
}

struct ShapeGeometry {
  std::string_view type;
  Ring points;
  std::string mask;
};

// Its centre and a point on it, if that is what has become of a circle.
std::optional<Ring> as_circle(const MultiPolygon& rings) {
  const Point centre = centre_of(bounds(rings));
  const double radius = length(rings.front().front() - centre);
  const auto is_on_it = [&](Point point) { return std::abs(length(point - centre) - radius) <= 0.005 * radius; };
  const bool is_whole = rings.size() == 1 && area(rings) > 3.1 * radius * radius;
  if (!is_whole || !std::ranges::all_of(rings.front(), is_on_it)) return std::nullopt;
  return Ring{centre, rings.front().front()};
}

// A shape keeps its type for as long as that can describe it.
std::vector<ShapeGeometry> shapes_for(const Region& region, std::string_view was) {
  std::vector<ShapeGeometry> shapes;
  const auto diagonal = [](const Box& box, double inset) {
    return Ring{{box.x, box.y}, {box.x + box.width - inset, box.y + box.height - inset}};
  };
  std::visit(
      Overloaded{
          [&](const Box& box) { shapes.push_back({"rectangle", diagonal(box, 0)}); },
          [&](const OrientedBox& box) {
            shapes.push_back({was == "rotation" ? was : "oriented_rectangle", Ring(box.begin(), box.end())});
          },
          [&](const RleMask& rle) { shapes.push_back({"mask", diagonal(bounds(rle), 1), encode_shape_mask(rle)}); },
          [&](const MultiPolygon& rings) {
            if (const auto circle = was == "circle" ? as_circle(rings) : std::nullopt)
              shapes.push_back({was, *circle});
            else
              for (const Ring& ring : rings) shapes.push_back({"polygon", ring});
          },
          [&](const Polylines& lines) {
            for (const Ring& line : lines.parts)
              if (was == "points" && !shapes.empty())
                shapes.back().points.push_back(line.front());
              else if (line.size() == 1)
                shapes.push_back({was == "points" ? was : "point", line});
              else
                shapes.push_back({line.size() == 2 && was != "linestrip" ? "line" : "linestrip", line});
          },
      },
      region);
  return shapes;
}

std::string format_shape_point(Point point) {
  std::string text = "[";
  append_hundredths(text, point.x);
  append_hundredths(text += ',', point.y);
  return text + ']';
}

// X-AnyLabeling stores the angle of a box's first edge, in radians from 0 to 2 pi.
std::string format_direction(Point edge) {
  constexpr double turn = 2 * std::numbers::pi;
  return fmt::format("{:.6f}", std::fmod(std::atan2(edge.y, edge.x) + turn, turn));
}

class ShapeWriter {
 public:
  explicit ShapeWriter(std::span<const Object> objects) {
    for (const Object& object : objects)
      if (const auto* native = std::any_cast<LabelMeObject>(&object.native); native != nullptr && object.source == 0)
        next_group_ = std::max(next_group_, static_cast<std::int64_t>(group_of(*native).number().value_or(-1)) + 1);
    for (const Object& object : objects) add(object);
  }

  std::string list() && {
    std::ranges::stable_sort(shapes_, {}, &Written::order);
    const auto line = [](const Written& shape) { return fmt::format("\n    {{{}}}", shape.json); };
    return shapes_.empty() ? "[]" : fmt::format("[{}\n  ]", join(shapes_, ",", line));
  }

 private:
  struct Written {
    std::pair<std::size_t, std::size_t> order;
    std::string json;
  };

  static JsonView group_of(const LabelMeObject& native) {
    return member(native.shapes.front().json.members(), "group_id");
  }

  // The parts of an object need a group, and that of another image must not join one of this image.
  std::optional<std::int64_t> new_group(const Object& object, JsonView group, std::size_t parts) {
    if (group.is_null()) return parts > 1 ? std::optional{next_group_++} : std::nullopt;
    if (object.source == 0) return std::nullopt;
    const auto [known, is_new] = groups_.try_emplace({object.source, group.string()}, next_group_);
    if (is_new) ++next_group_;
    return known->second;
  }

  void add(const Object& object) {
    const auto* read = std::any_cast<LabelMeObject>(&object.native);
    const LabelMeObject& native = read != nullptr ? *read : blank_;
    const bool is_kept = read != nullptr && !object.changed;
    const auto geometry = is_kept ? std::vector<ShapeGeometry>{} : shapes_for(object.region, native.type);
    const std::size_t parts = is_kept ? native.shapes.size() : geometry.size();
    const auto group = new_group(object, group_of(native), parts);
    if (std::exchange(source_, object.source) != object.source) ++layer_;

    for (std::size_t part = 0; part < parts; ++part) {
      const LabelMeShape& shape = native.shapes[std::min(part, native.shapes.size() - 1)];
      JsonChanges changes;
      if (read == nullptr || member(shape.json.members(), "label").string() != object.category->name)
        changes.emplace_back("label", json_string(object.category->name));
      if (group) changes.emplace_back("group_id", std::to_string(*group));
      if (!is_kept) {
        const auto& [type, points, mask] = geometry[part];
        changes.emplace_back("points", fmt::format("[{}]", join(points, ",", format_shape_point)));
        changes.emplace_back("shape_type", json_string(type));
        if (!mask.empty()) changes.emplace_back("mask", json_string(mask));
        if (type == "rotation" && member(shape.json.members(), "direction").number())
          changes.emplace_back("direction", format_direction(points[1] - points[0]));
      }
      shapes_.push_back({{layer_, shape.place}, changed_object(shape.json, changes, ", ")});
    }
  }

  LabelMeObject blank_{
      .shapes = {{JsonView::parse(
          R"({"label":"","points":[],"group_id":null,"description":"","shape_type":"","flags":{}})")}}};
  std::vector<Written> shapes_;
  std::map<std::pair<int, std::string>, std::int64_t> groups_;
  std::int64_t next_group_ = 0;
  int source_ = 0;
  std::size_t layer_ = 0;  // The shapes of each source keep the order of their own file.
};

}  // namespace

std::string format_labelme(std::string_view image_path, const Annotations& annotations) {
  const auto* file = std::any_cast<LabelMeFile>(&annotations.native);
  const JsonView root = file != nullptr ? file->root : JsonView::parse(R"({"version":"5.0.0","flags":{}})");
  const JsonChanges changes{{"shapes", ShapeWriter{annotations.objects}.list()},
                            {"imagePath", json_string(image_path)},
                            {"imageData", "null"},
                            {"imageHeight", std::to_string(annotations.frame.size.height)},
                            {"imageWidth", std::to_string(annotations.frame.size.width)}};
  return fmt::format("{{\n  {}\n}}\n", changed_object(root, changes, ",\n  "));
}

}  // namespace augmill
