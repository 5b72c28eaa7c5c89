#include "pipeline/paired_image.hpp"

#include <fmt/core.h>

#include <cmath>
#include "annotation/pixel_map.hpp"
#include "augmill/error.hpp"
#include "dataset/names.hpp"
#include "device/make_renderer.hpp"
#include "pipeline/output_maker.hpp"
#include "plan/optimise.hpp"
#include "plan/plan.hpp"
#include "plan/samples.hpp"
#include "util/hash.hpp"

namespace augmill {
namespace {

// Nothing that the recipe does to the samples of the input reaches its pair.
ReadOptions keeping_samples(const ReadOptions& of_input) {
  return {.exif_orientation = of_input.exif_orientation,
          .depth = BitDepth::keep,
          .alpha = Alpha::keep,
          .pages = of_input.pages,
          .layout = of_input.layout,
          .output_holds_transparency = true};
}

Plane gathered(const Plane& plane, const PixelMap& map, float fill) {
  Plane out = make_plane(map.size);
  const Plane whole = plane.isContinuous() ? plane : plane.clone();
  for (float* sample = out[0]; const std::int32_t source : map.sources)
    *sample++ = source == PixelMap::fill ? fill : whole[0][source];
  return out;
}

}  // namespace

template <class Work>
std::invoke_result_t<Work> PairedImage::naming(const Work& work) const {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError{fmt::format("{}: {}", name_, error.what())};
  }
}

PairedImage::PairedImage(const ImagePair& pair, File file, const Recipe& recipe, Size input, std::int64_t max_pixels)
    : pair_(pair),
      recipe_(recipe),
      max_pixels_(max_pixels),
      name_(fmt::format("{} {}", pair.name, base_name(file.name()))),
      image_(naming([&] { return InputImage{name_, file, keeping_samples(recipe.input), max_pixels}; })) {
  const auto [width, height] = image_.header().oriented().size;
  if (width % input.width == 0 && height == std::int64_t{width / input.width} * input.height) return;
  // Ultralytics takes a depth map of any size whose aspect is this near its image's.
  constexpr double aspect_tolerance = 0.02;
  is_resized_ = pair.nearest && std::abs(1.0 * width * input.height / height / input.width - 1) <= aspect_tolerance;
  if (is_resized_) return;
  throw InputError{fmt::format("{}: the paired image is {}x{}, which is not a whole multiple of its image's {}x{}{}",
                               name_, width, height, input.width, input.height,
                               width < input.width ? "; give the smaller images as INPUT" : "")};
}

std::uint64_t PairedImage::hash(std::uint64_t seed) const {
  return hash_of(fmt::format("{} {} {}", pair_.name, pair_.nearest, image_.hash()), seed);
}

Plan PairedImage::plan_for(const Plan& of_input) const {
  const Shape stored = image_.header().oriented();
  Shape shape = stored;
  if (is_resized_) shape.size = of_input.input.size;
  const int factor = shape.size.width / of_input.input.size.width;
  if (peak_pixels(of_input) > max_pixels_ / factor / factor / pixel_weight(shape))
    throw InputError{fmt::format(
        "{}: the paired image would grow past the limit of {} pixels, which --max-pixels raises", name_, max_pixels_)};
  Plan plan = without_identity_stages(paired_plan(of_input, shape));
  if (is_resized_ && !plan.stages.empty())
    plan.stages.insert(plan.stages.begin(), Resample{to_box(whole(stored.size)), shape.size});
  plan.input = stored;
  return plan;
}

Planes PairedImage::render(const Plan& of_input) const {
  const Plan plan = plan_for(of_input);
  return naming([&] {
    if (pair_.nearest) return pick_nearest(plan);
    Planes image;
    interpolate(plan, std::nullopt, [&](const RenderResult& result) { image = result.image.planes(); });
    return image;
  });
}

Bytes PairedImage::encode(const Plan& of_input, std::string_view path) const {
  const Plan plan = plan_for(of_input);
  const EncodedImage& header = image_.header();
  const bool is_lossy = header.format == Format::jpeg || header.format == Format::webp;
  if (plan.stages.empty() && !is_lossy && image_.is_read_as_stored()) return {header.bytes.begin(), header.bytes.end()};

  const WriteOptions options = write_options_for({}, path, header);
  return naming([&] {
    Bytes file;
    const auto keep = [&](ByteView bytes) { file.assign(bytes.begin(), bytes.end()); };
    if (pair_.nearest)
      keep(Encoder{}.encode(pick_nearest(plan), options));
    else
      interpolate(plan, options, [&](const RenderResult& result) { keep(result.bytes); });
    return file;
  });
}

void PairedImage::interpolate(const Plan& plan, const std::optional<WriteOptions>& encode,
                              const ResultCallback& take) const {
  make_renderer({}, 0)->render({image_.crop(whole(plan.input.size)), {&plan, 1}, encode, recipe_.exact},
                               [&](const RenderResult& result) {
                                 if (!result.error.empty()) throw InputError{result.error};
                                 take(result);
                               });
}

// As a mask is moved: one look-up through all the stages, so that their rounding does not add up. A constant fill is
// no-data, or else 0, which in a depth map means "unknown".
Planes PairedImage::pick_nearest(const Plan& plan) const {
  // A tile costs no more than its own pixels.
  SampledPlan rest{plan};
  const Crop* tile = plan.stages.empty() ? nullptr : std::get_if<Crop>(&plan.stages.front());
  if (tile != nullptr) {
    rest.plan.stages.erase(rest.plan.stages.begin());
    rest.plan.input.size = tile->rect.size();
  }
  Planes image = image_.crop(tile != nullptr ? tile->rect : whole(plan.input.size)).planes();
  rest.steps = {{.stages_end = rest.plan.stages.size()}};
  const TransformChain chain = chain_of({rest.plan.input.size}, rest);
  if (chain.steps.empty()) return image;

  const PixelMap map = pixel_map(chain, Borders::as_the_image);
  const float fill = image.meaning.nodata ? std::nanf("") : static_cast<float>(zero_of(image.type));
  for (Plane& channel : image.channels) channel = gathered(channel, map, fill);
  if (!image.alpha.empty()) image.alpha = gathered(image.alpha, map, 0);
  return image;
}

}  // namespace augmill
