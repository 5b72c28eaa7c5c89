#include "annotation/paste.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "annotation/mask_areas.hpp"
#include "annotation/object_transformer.hpp"
#include "annotation/raster.hpp"
#include "augmill/error.hpp"

namespace augmill {

namespace {

Point corner_of(Rect rect) { return {1.0 * rect.x, 1.0 * rect.y}; }

// Takes a paste's area from each kind of region, and gives the fraction that remains.
class Cover {
 public:
  explicit Cover(const Paste& paste) : paste_(paste), rings_(paste.polygons) {
    if (rings_.empty())
      rings_ = {corners_of(to_box(whole(paste.place.size())))};
    else
      pixels_ = coverage_of(paste);
    for (Ring& ring : rings_)
      for (Point& point : ring) point = point + corner_of(paste.place);
  }

  [[nodiscard]] bool holds(int x, int y) const {
    const Rect& place = paste_.place;
    return x >= place.x && x < place.right() && y >= place.y && y < place.bottom() &&
           (pixels_.empty() || pixels_(y - place.y, x - place.x) != 0);
  }
  [[nodiscard]] bool holds(Point point) const { return holds(static_cast<int>(point.x), static_cast<int>(point.y)); }

  void cut(Object& object, Size size) const {
    for (Keypoint& keypoint : object.keypoints)
      if (keypoint.visibility > 1 && holds(keypoint.at)) {
        keypoint.visibility = 1;
        object.changed = true;
      }
    if (intersection(pixels_of(box_of(object.region), size), paste_.place).size().area() == 0) return;
    Region rest = object.region;
    const double left = std::visit([&](auto& region) { return cut(region); }, rest);
    if (left > 1 - 1e-6) return;
    object.region = std::move(rest);
    object.visibility *= left;
    object.changed = object.truncated = true;
  }

 private:
  double cut(MultiPolygon& rings) const {
    double before = 0;
    for (const Ring& ring : std::exchange(rings, {})) {
      before += area(simplify_polygon(ring));
      for (Ring& part : uncovered(ring, rings_))
        if (area(part) >= std::min(0.25, area(ring) / 2)) rings.push_back(std::move(part));
    }
    return rings.empty() ? 0 : area(rings) / before;
  }

  double cut(Box& box) const {
    MultiPolygon rings{corners_of(box)};
    const double left = cut(rings);
    if (left > 0) box = bounds(rings);
    return left;
  }

  double cut(OrientedBox& box) const {
    MultiPolygon rings{Ring(box.begin(), box.end())};
    const double left = cut(rings);
    if (left > 0) box = refitted(rings, axes_of(box));
    return left;
  }

  double cut(RleMask& rle) const {
    const std::int64_t before = area(rle);
    std::vector<Rect> kept;
    for_each_stretch(rle, [&](Rect stretch) {
      for (int y = stretch.y; y < stretch.bottom(); ++y) {
        if (holds(stretch.x, y)) continue;
        if (kept.empty() || kept.back().x != stretch.x || kept.back().bottom() != y)
          kept.push_back({stretch.x, y, 1, 0});
        ++kept.back().height;
      }
    });
    rle = rle_of(rle.size, kept);
    return static_cast<double>(area(rle)) / static_cast<double>(before);
  }

  double cut(Polylines& lines) const {
    return map_lines(lines, [&](Point point) { return holds(point) ? std::nullopt : std::optional{point}; });
  }

  const Paste& paste_;
  MultiPolygon rings_;
  cv::Mat1b pixels_;  // Empty for a whole rectangle.
};

// The object of a paste, with its parts and with what lies on it, as a tie does on a person.
void keep_pasted(Paste paste, std::vector<Object>& objects) {
  constexpr double least_inside = 0.8;
  paste.place = whole(paste.place.size());
  const Cover cover{paste};
  const auto lies_inside = [&](const Object& object) {
    Object outside = object;
    cover.cut(outside, paste.place.size());
    return object.visibility - outside.visibility >= least_inside;
  };
  std::set<ObjectKey> kept{paste.object};
  for (const Object& object : objects) {
    const ObjectKey key{object.source, object.record};
    if (key == paste.object) continue;
    if (object.parent ? kept.contains({object.source, *object.parent}) : lies_inside(object)) kept.insert(key);
  }
  std::erase_if(objects, [&](const Object& object) { return !kept.contains({object.source, object.record}); });
}

void add_objects(Annotations& annotations, std::vector<Object> objects, const Paste& paste) {
  const GeometricStep shift{Homography::translation(-paste.place.x, -paste.place.y), paste.place.size(),
                            annotations.frame.size};
  const TransformChain chain{shift.from, shift.to, {shift}};
  ObjectTransformer transformer{chain, BoxRule::corners};
  const int first_source = annotations.objects.empty() ? 1 : annotations.objects.back().source + 1;
  for (Object& object : objects) {
    transformer.apply(object);
    object.source += first_source;
    object.opacity *= paste.opacity;
    annotations.objects.push_back(std::move(object));
    for (const char* count : {"read", "written", "mixed_in"}) ++annotations.counts[count];
  }
}

// Gives the partner's objects numbers that the image's own do not have.
class Renumbering {
 public:
  Renumbering(const Mask& own, MaskValue fill) : unused_(own, fill) {}

  int operator()(int value) {
    if (!unused_.is_object(value)) return value;
    const auto [entry, is_new] = numbers_.try_emplace(value);
    if (is_new) entry->second = unused_.next();
    return entry->second;
  }

 private:
  UnusedNumbers unused_;
  std::map<int, int> numbers_;
};

void paste_mask(MaskLayer& layer, const MaskLayer& partner, const Paste& paste, const Cover& cover,
                std::optional<Renumbering> renumber) try {
  Mask mask = *layer.mask;
  const Mask& other = *partner.mask;
  const int bytes = mask.pixel_bytes();
  if (mask.channels != other.channels || (mask.channels > 1 && (renumber || bytes != other.pixel_bytes())))
    throw InputError{fmt::format(
        "the mask cannot be mixed with the mask of {}, because both must be gray or have a palette", partner.name)};
  if (!mask.palette.empty() && other.palette.size() > mask.palette.size())
    mask.palette.insert(mask.palette.end(), other.palette.begin() + std::ssize(mask.palette), other.palette.end());

  const Rect& place = paste.place;
  for (int y = 0; y < place.height; ++y)
    for (int x = 0; x < place.width; ++x) {
      if (!cover.holds(place.x + x, place.y + y)) continue;
      const std::int64_t from = std::int64_t{y} * place.width + x,
                         to = std::int64_t{place.y + y} * mask.size.width + place.x + x;
      if (mask.channels > 1) {
        std::copy_n(&other.samples[from * bytes], bytes, &mask.samples[to * bytes]);
        continue;
      }
      const auto value = static_cast<int>(value_at(other, from));
      set_value(mask, to, renumber ? (*renumber)(value) : value);
    }
  layer.mask = std::make_shared<const Mask>(std::move(mask));
  layer.png.reset();
} catch (const InputError& error) {
  throw InputError{error.about(layer.name)};
}

}  // namespace

cv::Mat1b coverage_of(const Paste& paste) {
  cv::Mat1b pixels(paste.place.height, paste.place.width, std::uint8_t{0});
  for_each_span(paste.polygons, paste.place.size(),
                [&](Rect span) { std::fill_n(pixels[span.y] + span.x, span.width, 255); });
  return pixels;
}

void paste_labels(Annotations& annotations, const Paste& paste, Annotations partner, const LabelRules& rules) {
  for (std::string& warning : partner.warnings) annotations.warn(std::move(warning));
  if (!paste.polygons.empty()) keep_pasted(paste, partner.objects);
  if (paste.opacity < 1) {
    // Both show, so nothing is cut; and a mask has room for one class only, which stays that of this image.
    for (Object& object : annotations.objects) object.opacity *= 1 - paste.opacity;
  } else {
    const Cover cover{paste};
    for (Object& object : annotations.objects) cover.cut(object, annotations.frame.size);
    for (std::size_t index = 0; index < annotations.masks.size(); ++index) {
      MaskLayer& layer = annotations.masks[index];
      const bool renumbers = numbers_objects(layer, rules);
      if (may_number_objects(partner.masks.at(index), annotations, rules))
        annotations.warn(
            "the mixed masks seem to give each object a number, so two objects may now share one; if the values are "
            "object numbers, set labels.instance_masks");
      paste_mask(layer, partner.masks.at(index), paste, cover,
                 renumbers ? std::optional{Renumbering{*layer.mask, fill_value(layer, rules)}} : std::nullopt);
    }
  }
  add_objects(annotations, std::move(partner.objects), paste);
}

}  // namespace augmill
