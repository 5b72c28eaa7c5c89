#include "loader/in_memory.hpp"

#include <algorithm>

#include "annotation/convert.hpp"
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
    *result.box &= cv::Rect2d(0, 0, size.width, size.height);
  }
  for (const auto& [at, visibility] : object.keypoints) result.keypoints.emplace_back(at.x, at.y, visibility);
  return result;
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
  convert(annotations, {.boxes = true, .polygons = true, .oriented_boxes = true, .keypoints = true, .crowds = true});
  if (annotations.counts.contains("dropped_line_or_point")) annotations.warn("lines and lone points are left out");
  if (annotations.counts.contains("dropped_part")) annotations.warn("the parts of objects are left out");
  if (annotations.masks.size() > 1) annotations.warn("of an image's masks, only the first kind is given");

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
