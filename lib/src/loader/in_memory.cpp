#include "loader/in_memory.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "augmill/error.hpp"

namespace augmill {
namespace {

cv::Mat values_of(const Mask& mask) {
  const bool is_wide = mask.depth == 16;
  cv::Mat values(mask.size.height, mask.size.width, CV_MAKETYPE(is_wide ? CV_16U : CV_8U, mask.channels));
  if (!is_wide) std::ranges::copy(mask.samples, values.data);
  for (std::size_t at = 0; is_wide && at < mask.samples.size(); at += 2)
    values.ptr<std::uint16_t>()[at / 2] = mask.samples[at] << 8 | mask.samples[at + 1];
  return values;
}

template <class Points>
std::vector<cv::Point2d> to_cv_points(const Points& points) {
  std::vector<cv::Point2d> converted;
  converted.reserve(points.size());
  for (const Point point : points) converted.emplace_back(point.x, point.y);
  return converted;
}

LabelledObject to_labelled(const Object& object, Size size) {
  const Box box = box_of(object.region);
  LabelledObject result{.label = static_cast<int>(object.category->id.value()),
                        .box = cv::Rect2d{box.x, box.y, box.width, box.height},
                        .crowd = object.crowd,
                        .index = object.source == 0 ? static_cast<int>(object.record) : -1};
  if (const auto* rings = std::get_if<MultiPolygon>(&object.region))
    for (const Ring& ring : *rings) result.polygons.push_back(to_cv_points(ring));
  if (const auto* corners = std::get_if<OrientedBox>(&object.region)) {
    result.polygons.push_back(to_cv_points(*corners));
    result.is_oriented = true;
    *result.box &= cv::Rect2d(0, 0, size.width, size.height);
  }
  for (const auto& [at, visibility] : object.keypoints) result.keypoints.emplace_back(at.x, at.y, visibility);
  return result;
}

Point checked_point(double x, double y) {
  if (std::abs(x) < 1e9 && std::abs(y) < 1e9) return {x, y};
  throw UsageError{"coordinates must be finite, and below 1e9"};
}

Region region_of(const LabelledObject& object, Size size) {
  MultiPolygon rings;
  for (const auto& polygon : object.polygons) {
    if (polygon.size() < 3) throw UsageError{"a polygon must have three points or more"};
    Ring& ring = rings.emplace_back();
    for (const cv::Point2d point : polygon) ring.push_back(checked_point(point.x, point.y));
  }
  if (object.is_oriented) {
    if (rings.size() != 1 || rings[0].size() != 4) throw UsageError{"an oriented box must have four corners"};
    return OrientedBox{rings[0][0], rings[0][1], rings[0][2], rings[0][3]};
  }
  if (!rings.empty()) return rings;
  if (!object.box) return to_box(whole(size));
  const auto [x, y, width, height] = *object.box;
  const Box box = between(checked_point(x, y), checked_point(x + width, y + height));
  if (width < 0 || height < 0) throw UsageError{"a box has a negative width or height"};
  return box;
}

}  // namespace

void render_pixels(OutputMaker& maker, const InputImage& input, const PlannedOutput& output,
                   const ResultCallback& take) {
  maker.render(input, {&output, 1}, std::nullopt, [&](const RenderResult& rendered) {
    if (!rendered.error.empty()) throw InputError{rendered.error};
    take(rendered);
  });
}

Labels to_labels(Annotations& annotations, const Categories& categories) {
  convert(annotations, labels_capacity);
  if (annotations.counts.contains("dropped_line_or_point")) annotations.warn("lines and lone points are left out");
  if (annotations.counts.contains("dropped_part")) annotations.warn("the parts of objects are left out");
  if (annotations.masks.size() > 1)
    annotations.warn("the image has several kinds of mask, and only the first kind is returned");

  Labels labels;
  for (const Object& object : annotations.objects)
    labels.objects.push_back(to_labelled(object, annotations.frame.size));
  for (const CategoryRef& category : annotations.classes)
    labels.classes.push_back(static_cast<int>(category->id.value()));
  for (const auto& [name, weight] : annotations.weights)
    labels.weights[static_cast<int>(categories.named(name)->id.value())] = weight;
  if (!annotations.masks.empty()) labels.mask = values_of(*annotations.masks.front().mask);
  return labels;
}

Object to_object(const LabelledObject& given, CategoryRef category, std::size_t record, Size size) {
  Object object;
  object.category = std::move(category);
  object.region = region_of(given, size);
  object.crowd = given.crowd;
  object.record = record;
  for (const cv::Point3d point : given.keypoints)
    object.keypoints.push_back(point.z > 0 ? Keypoint{checked_point(point.x, point.y), point.z} : Keypoint{});
  return object;
}

MaskLayer to_mask_layer(const cv::Mat& values) {
  const bool is_wide = values.depth() == CV_16U;
  Mask mask{.size = {values.cols, values.rows}, .channels = values.channels(), .depth = is_wide ? 16 : 8};
  const std::size_t row_bytes = values.cols * values.elemSize();
  for (int y = 0; y < values.rows; ++y)
    mask.samples.insert(mask.samples.end(), values.ptr(y), values.ptr(y) + row_bytes);
  for (std::size_t at = 0; is_wide && at < mask.samples.size(); at += 2)
    std::swap(mask.samples[at], mask.samples[at + 1]);
  return {"the mask", {mask.size}, std::make_shared<const Mask>(mask)};
}

}  // namespace augmill
