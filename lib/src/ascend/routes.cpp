#include "ascend/routes.hpp"

#include <algorithm>

#include "ascend/aclnn.hpp"
#include "ascend/dvpp.hpp"
#include "util/overloaded.hpp"

namespace augmill::ascend {
namespace {

namespace route {

constexpr bool approximate = true;

constexpr DeviceRoute decode{"DVPP decode", "DecodeJpeg", 1};
constexpr DeviceRoute encode{"DVPP encode", "EncodeJpeg", 1};
constexpr DeviceRoute crop{"DVPP crop", "Crop"};
constexpr DeviceRoute pad{"DVPP pad", "Pad"};
constexpr DeviceRoute flip{"DVPP flip", "HorizontalFlip, VerticalFlip"};
constexpr DeviceRoute resize{"DVPP resize", "Resize", 2, approximate};
constexpr DeviceRoute affine{"DVPP affine", "WarpAffine", 2, approximate};
constexpr DeviceRoute blur{"DVPP blur", "GaussianBlur", 2, approximate};
constexpr DeviceRoute hue{"DVPP hue", "AdjustHue", 2, approximate};
constexpr DeviceRoute value{"DVPP value", "AdjustBrightness", 2, approximate};
constexpr DeviceRoute grayscale{"DVPP grayscale", "RgbToGrayscale", 2, approximate};

constexpr DeviceRoute select{"select", "IndexSelect, Permute"};
constexpr DeviceRoute taps_resize{"resize", "IndexSelect, Mul, ReduceSum", 2};
constexpr DeviceRoute taps_filter{"filter", "IndexSelect, Mul, ReduceSum", 1};
constexpr DeviceRoute device_grid{"warp, device grid", "Add, Div, GridSampler2D", 1};
constexpr DeviceRoute host_grid{"warp, host grid", "GridSampler2D", 1};
constexpr DeviceRoute hsv{"hsv", "Amax, Amin, Abs, Div, Clamp", 1};
constexpr DeviceRoute lookup{"lookup", "Cast, IndexSelect"};
constexpr DeviceRoute mix{"mix", "Mul, ReduceSum", 1};
constexpr DeviceRoute reorder{"grouped shuffle", "IndexSelect"};

constexpr std::array all{&decode,      &encode,    &crop,  &pad,       &flip,   &resize,      &affine,
                         &blur,        &hue,       &value, &grayscale, &select, &taps_resize, &taps_filter,
                         &device_grid, &host_grid, &hsv,   &lookup,    &mix,    &reorder};

}  // namespace route

// A Candidate, and what carries it out. It refers to the primitive that it was made for.
struct BoundRoute {
  Candidate candidate;
  std::function<Tensor(const Tensor&)> run;
};
using BoundRoutes = std::vector<BoundRoute>;

template <class Primitive>
BoundRoute bind_route(const DeviceRoute& route, Tensor (*run)(const Tensor&, const Primitive&),
                      const Primitive& primitive, UnsupportedReason unsupported = "") {
  return {{&route, unsupported}, [run, &primitive](const Tensor& image) { return run(image, primitive); }};
}

BoundRoutes routes_for(const Crop& crop, Shape shape) {
  return {bind_route(route::crop, dvpp::crop, crop, dvpp::against(crop, shape)),
          bind_route(route::select, aclnn::crop, crop)};
}

BoundRoutes routes_for(const Pad& pad, Shape shape) {
  return {bind_route(route::pad, dvpp::pad, pad, dvpp::against(pad, shape)),
          bind_route(route::select, aclnn::pad, pad)};
}

BoundRoutes routes_for(const Orient& orient, Shape shape) {
  return {bind_route(route::flip, dvpp::flip, orient, dvpp::against(orient, shape)),
          bind_route(route::select, aclnn::orient, orient)};
}

BoundRoutes routes_for(const Resample& resample, Shape shape) {
  if (resample.kernel == Interpolation::nearest) return {bind_route(route::select, aclnn::resize_nearest, resample)};
  return {bind_route(route::resize, dvpp::resize, resample, dvpp::against(resample, shape)),
          bind_route(route::taps_resize, aclnn::resize, resample)};
}

BoundRoutes routes_for(const Warp& warp, Shape shape) {
  if (warp.sampling == Sampling::nearest) return {bind_route(route::select, aclnn::warp_nearest, warp)};
  return {bind_route(route::affine, dvpp::warp_affine, warp, dvpp::against(warp, shape)),
          bind_route(route::device_grid, aclnn::warp_by_device_grid, warp, aclnn::against_device_grid(warp, shape)),
          bind_route(route::host_grid, aclnn::warp_by_host_grid, warp, aclnn::against_host_grid(shape))};
}

BoundRoutes routes_for(const SeparableFilter& filter, Shape shape) {
  return {bind_route(route::blur, dvpp::blur, filter, dvpp::against(filter, shape)),
          bind_route(route::taps_filter, aclnn::blur, filter)};
}

BoundRoutes routes_for(const HsvShift& shift, Shape shape) {
  return {bind_route(route::hue, dvpp::turn_hue, shift, dvpp::against_hue(shift, shape)),
          bind_route(route::value, dvpp::darken, shift, dvpp::against_value(shift, shape)),
          bind_route(route::hsv, aclnn::shift_hsv, shift)};
}

BoundRoutes routes_for(const ChannelMix& mix, Shape shape) {
  return {bind_route(route::grayscale, dvpp::grayscale, mix, dvpp::against(mix, shape)),
          bind_route(route::select, aclnn::pick_channels, mix, aclnn::against_picking(mix)),
          bind_route(route::mix, aclnn::mix_channels, mix)};
}

BoundRoutes routes_for(const Lookup& lookup, Shape /*shape*/) {
  return {bind_route(route::lookup, aclnn::look_up, lookup)};
}
BoundRoutes routes_for(const Convolve& kernel, Shape /*shape*/) {
  return {bind_route(route::taps_filter, aclnn::convolve, kernel)};
}
BoundRoutes routes_for(const ContrastAboutMean& contrast, Shape /*shape*/) {
  return {bind_route(route::mix, aclnn::contrast, contrast)};
}
BoundRoutes routes_for(const Erase& erase, Shape /*shape*/) { return {bind_route(route::select, aclnn::erase, erase)}; }

template <class Primitive, class... Those>
concept OneOf = (std::same_as<Primitive, Those> || ...);

// These have no route. A WarpChain never comes: only the CPU's optimiser makes one.
template <OneOf<WarpChain, Median, Equalize, AutoContrast, Clahe, GaussianNoise, SaltAndPepper, JpegLoss,
                ResolutionLoss, Scatter, GradientOverlay, PolygonOverlay, Bleach, Speckle, PcaStretch, DensityMix>
              Primitive>
BoundRoutes routes_for(const Primitive& /*primitive*/, Shape /*shape*/) {
  return {};
}

BoundRoutes routes_of_stage(const Stage& stage, Shape shape) {
  const auto of_primitive = [&](const auto& primitive) { return routes_for(primitive, shape); };
  return std::visit(Overloaded{[&](const Recolor& recolor) { return std::visit(of_primitive, recolor.maps.at(0)); },
                               [&](const Effect& effect) { return std::visit(of_primitive, effect); }, of_primitive},
                    stage);
}

std::vector<Candidate> offers_for_stage(const Stage& stage, Shape shape) {
  // So that the values of an image can be numbered in 32 bits.
  const bool huge = std::max(shape.size.area(), shape_after(stage, shape).size.area()) > std::int64_t{1} << 28;
  std::vector<Candidate> candidates;
  for (const BoundRoute& one : routes_of_stage(stage, shape)) {
    candidates.push_back({one.candidate.route, huge ? "over 268 megapixels" : one.candidate.unsupported});
  }
  return candidates;
}

}  // namespace

std::span<const DeviceRoute* const> all_routes() { return route::all; }

std::vector<Candidate> candidates_for(const Work& work, Shape shape) {
  using Candidates = std::vector<Candidate>;
  return std::visit(
      Overloaded{[](const Decoding& decoding) { return Candidates{{&route::decode, dvpp::against(decoding.source)}}; },
                 [&](const Stage& stage) { return offers_for_stage(stage, shape); },
                 [&](const Encoding& encoding) {
                   return Candidates{{&route::encode, dvpp::against(encoding.options, shape)}};
                 },
                 [](const Reordering&) { return Candidates{{&route::reorder, ""}}; }},
      work);
}

Tensor run_route(const DeviceRoute& route, const Stage& stage, const Tensor& image) {
  const BoundRoutes all = routes_of_stage(stage, shape_of(image));
  return std::ranges::find(all, &route, [](const BoundRoute& one) { return one.candidate.route; })->run(image);
}

}  // namespace augmill::ascend
