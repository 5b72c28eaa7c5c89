#include "plan/rules.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "plan/optimise.hpp"

namespace augmill::rules {
namespace {

template <class First, class Second>
std::pair<const First*, const Second*> match(const Pair& pair) {
  const auto* first = std::get_if<First>(&pair.first);
  const auto* second = std::get_if<Second>(&pair.second);
  if (first == nullptr || second == nullptr) return {};
  return {first, second};
}

template <class... Stages>
Replacement replace_with(Stages... stages) {
  return std::vector<Stage>{Stage{std::move(stages)}...};
}

// Of a map that keeps the axes, though it may swap or reverse them.
Box image_of(const Box& box, const Homography& map) {
  const Point a = map({box.x, box.y}), b = map({box.x + box.width, box.y + box.height});
  return {std::min(a.x, b.x), std::min(a.y, b.y), std::abs(a.x - b.x), std::abs(a.y - b.y)};
}

// The most and the least input pixels that one step in the output covers, over all directions, at a point.
struct Stretch {
  double least, most;
};

Stretch stretch_at(const Homography& map, Point at) {
  const Point here = map(at), right = map({at.x + 1, at.y}), below = map({at.x, at.y + 1});
  const double a = right.x - here.x, b = below.x - here.x, c = right.y - here.y, d = below.y - here.y;
  const double turning = std::sqrt((a + d) * (a + d) + (c - b) * (c - b)) / 2;
  const double skewing = std::sqrt((a - d) * (a - d) + (c + b) * (c + b)) / 2;
  return {std::abs(turning - skewing), turning + skewing};
}

Stretch stretch_of(const Warp& warp) {
  const auto* map = std::get_if<Homography>(&warp.output_to_input);
  return map == nullptr ? Stretch{1, 1} : stretch_at(*map, {warp.size.width / 2.0, warp.size.height / 2.0});
}

bool is_projective(const Warp& warp) { return std::holds_alternative<Homography>(warp.output_to_input); }

// The warps of a stage that is one or more bilinear warps; none for any other.
std::vector<Warp> warps_of(const Stage& stage) {
  if (const auto* chain = std::get_if<WarpChain>(&stage)) return chain->warps;
  const auto* warp = std::get_if<Warp>(&stage);
  if (warp == nullptr || warp->sampling == Sampling::nearest) return {};
  return {*warp};
}

// A chain has no slow path, so each of its warps must fit float32.
Replacement replace_with_warps(std::vector<Warp> warps, Size input) {
  if (warps.size() == 1) return replace_with(std::move(warps.front()));
  for (const Warp& warp : warps)
    if (!fits_float32(warp.output_to_input, std::exchange(input, warp.size), warp.size)) return std::nullopt;
  return replace_with(WarpChain{std::move(warps)});
}

}  // namespace

Replacement join_crops(const Pair& pair) {
  const auto [outer, inner] = match<Crop, Crop>(pair);
  if (outer == nullptr) return std::nullopt;
  const auto [x, y, width, height] = inner->rect;
  return replace_with(Crop{{outer->rect.x + x, outer->rect.y + y, width, height}});
}

Replacement join_orients(const Pair& pair) {
  auto [first, second] = match<Orient, Orient>(pair);
  if (first == nullptr) return std::nullopt;
  const bool x = second->transpose ? first->flip_y : first->flip_x,
             y = second->transpose ? first->flip_x : first->flip_y;
  return replace_with(Orient{first->transpose != second->transpose, x != second->flip_x, y != second->flip_y});
}

// One pass over the image, in which neighbouring tables become one.
Replacement join_recolors(const Pair& pair) {
  const auto [first, second] = match<Recolor, Recolor>(pair);
  if (first == nullptr) return std::nullopt;
  Recolor joined = *first;
  for (const ColorMap& map : second->maps) {
    auto* earlier = joined.maps.empty() ? nullptr : std::get_if<Lookup>(&joined.maps.back());
    const auto* later = std::get_if<Lookup>(&map);
    if (earlier == nullptr || later == nullptr || !later->curves.empty()) {
      joined.maps.push_back(map);
      continue;
    }
    for (std::size_t c = 0; c < 3; ++c)
      for (std::uint8_t& intensity : earlier->tables[c]) intensity = later->tables[c][intensity];
  }
  return replace_with(std::move(joined));
}

Replacement crop_before_orient(const Pair& pair) {
  const auto [orient, crop] = match<Orient, Crop>(pair);
  if (orient == nullptr) return std::nullopt;
  const auto [x, y, width, height] = image_of(to_box(crop->rect), output_to_input(*orient, pair.input.size));
  return replace_with(
      Crop{{static_cast<int>(x), static_cast<int>(y), static_cast<int>(width), static_cast<int>(height)}}, *orient);
}

// So a camera's image is EXIF-oriented after it has shrunk. Nearest sampling breaks ties to one side, and stays.
Replacement resample_before_orient(const Pair& pair) {
  const auto [orient, resample] = match<Orient, Resample>(pair);
  if (orient == nullptr || resample->kernel == Interpolation::nearest) return std::nullopt;
  Resample unturned = *resample;
  unturned.source = image_of(resample->source, output_to_input(*orient, pair.input.size));
  if (orient->transpose) std::swap(unturned.size.width, unturned.size.height);
  return replace_with(unturned, *orient);
}

// Neither of these fills or blends, so the colours cannot tell.
Replacement rearrange_before_recolor(const Pair& pair) {
  const bool rearranges = std::holds_alternative<Crop>(pair.second) || std::holds_alternative<Orient>(pair.second);
  if (!rearranges || !std::holds_alternative<Recolor>(pair.first)) return std::nullopt;
  return replace_with(pair.second, pair.first);
}

Replacement crop_into_resample(const Pair& pair) {
  const auto [resample, crop] = match<Resample, Crop>(pair);
  if (resample == nullptr || resample->kernel == Interpolation::nearest) return std::nullopt;
  Resample part = *resample;
  part.source = image_of(to_box(crop->rect), output_to_input(*resample));
  part.size = crop->rect.size();
  return replace_with(part);
}

// A flip or a turn is part of the matrix, and so is a pad whose fill the warp would continue anyway.
Replacement warp_absorbs_earlier(const Pair& pair) {
  std::vector<Warp> warps = warps_of(pair.second);
  if (warps.empty() || !is_projective(warps.front())) return std::nullopt;
  auto& map = std::get<Homography>(warps.front().output_to_input);
  const Border& border = warps.front().border;
  const auto* pad = std::get_if<Pad>(&pair.first);
  if (const auto* orient = std::get_if<Orient>(&pair.first))
    map = output_to_input(*orient, pair.input.size) * map;
  else if (pad != nullptr && pad->border == border &&
           (border.mode == FillMode::constant || border.mode == FillMode::nearest))
    map = output_to_input(*pad) * map;
  else
    return std::nullopt;
  return replace_with_warps(std::move(warps), pair.input.size);
}

// A flip or a turn is part of the matrix, and what a crop would remove is never sampled.
Replacement warp_absorbs_later(const Pair& pair) {
  std::vector<Warp> warps = warps_of(pair.first);
  if (warps.empty() || !is_projective(warps.back())) return std::nullopt;
  Warp& last = warps.back();
  auto& map = std::get<Homography>(last.output_to_input);
  if (const auto* orient = std::get_if<Orient>(&pair.second))
    map = map * output_to_input(*orient, last.size);
  else if (const auto* crop = std::get_if<Crop>(&pair.second))
    map = map * output_to_input(*crop);
  else
    return std::nullopt;
  last.size = shape_after(pair.second, {last.size}).size;
  return replace_with_warps(std::move(warps), pair.input.size);
}

// When the second halves the image or more, its kernel is so much the wider that the first's hardly shows.
// The first must show its whole input, or the wider kernel would reach what it had left out.
Replacement join_resamples(const Pair& pair) {
  const auto [first, second] = match<Resample, Resample>(pair);
  if (first == nullptr || first->source != to_box(whole(pair.input.size))) return std::nullopt;
  if (smooth_shrink(*first) == 0 || smooth_shrink(*second) < 2) return std::nullopt;
  Resample joined = *second;
  joined.source = image_of(second->source, output_to_input(*first));
  if (smooth_shrink(joined) < 2) return std::nullopt;  // The first enlarged, so its kernel is the wider.
  return replace_with(joined);
}

// A warp or pad ahead of a strong shrink needs no more than twice the final resolution, so most of the shrinking goes
// first. Not with a mirror, which turns about pixel centres, or a repeated edge, which would become a strip's mean.
Replacement shrink_before_warp(const Pair& pair) {
  const auto* resample = std::get_if<Resample>(&pair.second);
  if (resample == nullptr || smooth_shrink(*resample) < 4) return std::nullopt;
  std::vector<Warp> warps = warps_of(pair.first);
  if (const auto* pad = std::get_if<Pad>(&pair.first))
    warps = {{output_to_input(*pad), shape_after(*pad, pair.input).size, Sampling::bilinear, pad->border}};
  if (warps.size() != 1 || !is_projective(warps[0])) return std::nullopt;
  Warp& warp = warps[0];
  if (warp.border.mode == FillMode::mirror || warp.border.mode == FillMode::nearest) return std::nullopt;
  auto& map = std::get<Homography>(warp.output_to_input);
  const Stretch stretch = stretch_of(warp);
  const double spare = smooth_shrink(*resample) / 2, input_spare = spare * std::min(1.0, stretch.least);
  if (!map.is_affine() || input_spare < 2) return std::nullopt;

  const auto shrink = [](Size size, double by) {
    const auto side = [by](int length) { return static_cast<int>(std::ceil(length / by)); };
    return Resample{to_box(whole(size)), {side(size.width), side(size.height)}};
  };
  const auto into = [](const Resample& smaller) {
    return Homography::scaling(smaller.size.width / smaller.source.width, smaller.size.height / smaller.source.height);
  };
  const Resample before = shrink(pair.input.size, input_spare), between = shrink(warp.size, spare);
  // A side is rounded up to whole pixels. With only a few, the warp's samples may miss the image altogether.
  constexpr int least_side = 16;
  if (between.size == warp.size || std::min(before.size.width, before.size.height) < least_side) return std::nullopt;
  map = into(before) * map * output_to_input(between);
  warp.size = between.size;
  Resample after = *resample;
  after.source = image_of(resample->source, into(between));
  return replace_with(before, std::move(warp), after);
}

// Samples once for a run of warps, which an enlarging resize may lead: it has no antialiasing to keep.
Replacement chain_warps(const Pair& pair) {
  std::vector<Warp> warps = warps_of(pair.first);
  const std::vector<Warp> later = warps_of(pair.second);
  if (const auto* resample = std::get_if<Resample>(&pair.first)) {
    const auto& [source, size, kernel, antialias] = *resample;
    if (kernel == Interpolation::bilinear && source.width <= size.width && source.height <= size.height)
      warps = {{output_to_input(*resample), size, Sampling::bilinear, {FillMode::nearest}}};
  }
  // One coordinate cannot say "between the last pixel and the first", which a wrap needs.
  if (warps.empty() || later.empty() || !is_projective(warps.back()) || later.front().border.mode == FillMode::wrap)
    return std::nullopt;
  // Each resampling that is left out makes the result sharper than exact. Two are too many, and one is where it
  // shrinks.
  if (warps.size() + later.size() > 2 || stretch_of(warps.back()).most > 1.15) return std::nullopt;
  // A small image may be all fine texture, where that shows most, and it is quick to make anyway.
  if (later.back().size.area() < std::int64_t{160} * 160) return std::nullopt;
  warps.insert(warps.end(), later.begin(), later.end());
  return replace_with_warps(std::move(warps), pair.input.size);
}

}  // namespace augmill::rules
