// The one decoding of an image in a scan.

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "image/window.hpp"
#include "pipeline/scan.hpp"

namespace augmill {
namespace {

bool is_constant(const Plane& plane) {
  const auto is_number = [](float sample) { return !std::isnan(sample); };
  const auto first = std::ranges::find_if(plane, is_number);
  return std::all_of(first, plane.end(), [&](float sample) { return sample == *first || !is_number(sample); });
}

// Deep samples have no fixed black and white, so nothing is said of their exposure.
void measure_planes(const Planes& image, SampleFacts& facts) {
  Planes shown = to_eight_bits(image, range_used(image));
  if (shown.has_transparency()) shown = flattened(std::move(shown), Alpha::automatic);
  shown.alpha = {};
  if (const auto count = static_cast<float>(shown.channels.size()); shown.channels.size() != 3) {
    Plane sum = shown.channels.front();
    for (std::size_t band = 1; band < shown.channels.size(); ++band)
      sum = map_samples(std::plus{}, sum, shown.channels[band]);
    shown.channels = {map_samples([&](float sample) { return sample / count; }, sum)};
  }
  PixelBuffer buffer;
  const ReducedImage reduced = reduce_to_gray(Image{shown}.as_view(buffer).pixels, 1, image.size());
  facts.thumbnail = make_thumbnail(reduced);
  const Quality quality = measure_quality(reduced.gray);
  facts.quality = {.sharpness = quality.sharpness,
                   .is_blank = quality.is_blank && std::ranges::all_of(image.channels, is_constant) &&
                               (image.alpha.empty() || is_constant(image.alpha))};
}

}  // namespace

// A JPEG is decoded in gray and at a reduced scale. That still reads all of it, and so finds any damage.
void ImageMeasurer::measure_eight_bits(const EncodedImage& header, SampleFacts& facts) {
  const bool is_scaled = header.scales != Scales::full && !header.via_raster;
  const int reduction = is_scaled ? std::min(reduction_for(header.stored), 8) : 1;
  const Size size{(header.stored.width + reduction - 1) / reduction,
                  (header.stored.height + reduction - 1) / reduction};
  const DecodeRegion region{8 / reduction, whole(size), Reduction::lowest_frequencies};
  EncodedImage first = header;
  if (is_scaled) first.channels = 1;

  const Pixels pixels = decoder_.decode(first, region, buffer_);
  const ReducedImage reduced = reduce_to_gray(pixels, reduction, header.stored);
  facts.thumbnail = make_thumbnail(reduced);
  Quality& quality = facts.quality.emplace(measure_quality(reduced.gray));
  if (quality.is_blank || quality.is_clipped)
    confirm_in_color(quality, first.channels == header.channels ? pixels : decoder_.decode(header, region, buffer_));
  buffer_.trim();
}

void ImageMeasurer::measure(const InputImage& image, SampleFacts& facts) {
  const Shape shape = image.header().oriented();
  if (shape.is_deep() || image.header().bytes.empty())
    measure_planes(image.crop(whole(shape.size)).planes(), facts);
  else
    measure_eight_bits(image.header(), facts);
}

}  // namespace augmill
