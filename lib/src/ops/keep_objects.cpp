#include "ops/common.hpp"

#include <algorithm>
#include <numeric>

#include "annotation/rle_mask.hpp"

namespace augmill::ops {

namespace {

// Each pixel of the masks is as likely as another.
Rect pick_mask_pixel(const std::vector<Object>& areas, RandomKey key) {
  std::int64_t total = 0;
  for (const Object& one : areas) total += area(std::get<RleMask>(one.region));
  auto rest = static_cast<std::int64_t>(key.uniform() * static_cast<double>(total));
  Rect pixel;
  for (const Object& one : areas)
    for_each_stretch(std::get<RleMask>(one.region), [&](Rect stretch) {
      if (rest >= 0 && rest < stretch.height) pixel = {stretch.x, stretch.y + static_cast<int>(rest), 1, 1};
      rest -= stretch.height;
    });
  return pixel;
}

}  // namespace

Parameter keep_objects_parameter(KeepObjects& keep) {
  static constexpr std::array<std::string_view, 3> names{"none", "one", "all"};
  return {.name = "keep_objects",
          .field = Choice{&keep, names},
          .help =
              "`one` keeps a random object (or labelled mask pixel) wholly inside the crop, and `all` keeps every "
              "object. If that is impossible, the nearest crop is used.",
          .is_addition = true};
}

std::optional<Rect> pixels_to_keep(const PlanBuilder& builder, KeepObjects keep, Size room) {
  const std::vector<Object> objects = keep == KeepObjects::none ? std::vector<Object>{} : builder.objects();
  if (objects.empty()) return std::nullopt;
  const RandomKey key = builder.key("keep_objects");
  if (keep == KeepObjects::one && objects.front().is_area) return pick_mask_pixel(objects, key);

  std::vector<Rect> rects;
  for (const Object& object : objects)
    if (!object.parent) rects.push_back(pixels_of(box_of(object.region), builder.size()));
  if (keep == KeepObjects::all) return std::accumulate(rects.begin(), rects.end(), rects.front(), bounding);
  const auto is_too_large = [&](Rect rect) { return !fits_in(rect, room); };
  if (!std::ranges::all_of(rects, is_too_large)) std::erase_if(rects, is_too_large);
  return rects[pick_whole(key, 0, static_cast<int>(rects.size()) - 1)];
}

Rect corners_holding(Rect kept, Size size, Size image) {
  const auto span = [](int start, int end, int length, int side) {
    const int low = std::clamp(std::min(start, end - length), 0, side - length);
    return std::pair{low, std::clamp(std::max(start, end - length), 0, side - length) - low + 1};
  };
  const auto [x, across] = span(kept.x, kept.right(), size.width, image.width);
  const auto [y, down] = span(kept.y, kept.bottom(), size.height, image.height);
  return {x, y, across, down};
}

}  // namespace augmill::ops
