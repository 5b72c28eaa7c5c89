#include "loader/object_masks.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>

#include "annotation/raster.hpp"
#include "util/overloaded.hpp"

namespace augmill {
namespace {

// The pixels of a mask that a region covers.
std::vector<Rect> spans_at_stride(const Region& region, Size mask_size, int stride) {
  std::vector<Rect> spans;
  if (const auto* rle = std::get_if<RleMask>(&region)) {
    const auto first_from = [&](int pixel) { return (pixel + stride - 1 - stride / 2) / stride; };
    for_each_stretch(*rle, [&](Rect run) {
      const int top = first_from(run.y);
      if (run.x % stride == stride / 2) spans.push_back({run.x / stride, top, 1, first_from(run.bottom()) - top});
    });
    return spans;
  }
  MultiPolygon rings = std::visit(
      Overloaded{[](const Box& box) { return MultiPolygon{corners_of(box)}; },
                 [](const OrientedBox& box) { return MultiPolygon{Ring(box.begin(), box.end())}; },
                 [](const MultiPolygon& parts) { return parts; }, [](const auto&) { return MultiPolygon{}; }},
      region);
  for (Ring& ring : rings)
    for (Point& point : ring) point = {point.x / stride, point.y / stride};
  for_each_span(std::move(rings), mask_size, [&](Rect span) { spans.push_back(span); });
  return spans;
}

template <class Value>
void fill_mask_spans(Value* mask, std::ptrdiff_t width, std::span<const Rect> spans, std::size_t value) {
  for (const Rect span : spans)
    for (int y = span.y; y < span.bottom(); ++y)
      std::fill_n(mask + y * width + span.x, span.width, static_cast<Value>(value));
}

cv::Mat draw_binary_masks(std::span<const Object> objects, Size size, int stride) {
  if (objects.empty()) return {};
  const std::array sides{static_cast<int>(objects.size()), size.height, size.width};
  cv::Mat masks = cv::Mat::zeros(sides.size(), sides.data(), CV_8U);
  for (int index = 0; const Object& object : objects)
    fill_mask_spans(masks.ptr(index++), size.width, spans_at_stride(object.region, size, stride), 1);
  return masks;
}

cv::Mat draw_index_mask(std::vector<Object>& objects, Size size, int stride) {
  struct Drawn {
    Object* object;
    std::vector<Rect> spans;
    std::int64_t area = 0;
  };
  std::vector<Object> unsorted = std::exchange(objects, {});
  std::vector<Drawn> all;
  for (Object& object : unsorted) {
    Drawn& drawn = all.emplace_back(Drawn{&object, spans_at_stride(object.region, size, stride)});
    for (const Rect span : drawn.spans) drawn.area += span.size().area();
  }
  std::ranges::stable_sort(all, std::greater{}, &Drawn::area);

  const bool is_wide = all.size() > 255;
  cv::Mat mask = cv::Mat::zeros(size.height, size.width, is_wide ? CV_32S : CV_8U);
  objects.reserve(all.size());
  for (const Drawn& drawn : all) {
    objects.push_back(std::move(*drawn.object));
    if (is_wide)
      fill_mask_spans(mask.ptr<std::int32_t>(), size.width, drawn.spans, objects.size());
    else
      fill_mask_spans(mask.ptr(), size.width, drawn.spans, objects.size());
  }
  return mask;
}

}  // namespace

cv::Mat draw_object_masks(std::vector<Object>& objects, Size size, ObjectMasks form, int stride) {
  if (form == ObjectMasks::none) return {};
  const Size reduced{(size.width + stride - 1) / stride, (size.height + stride - 1) / stride};
  return form == ObjectMasks::binary ? draw_binary_masks(objects, reduced, stride)
                                     : draw_index_mask(objects, reduced, stride);
}

}  // namespace augmill
