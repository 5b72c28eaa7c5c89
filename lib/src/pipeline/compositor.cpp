#include "pipeline/compositor.hpp"

#include <algorithm>
#include <utility>

#include "augmill/error.hpp"
#include "cpu/decode_plan.hpp"
#include "pipeline/canvas.hpp"
#include "pipeline/loaded_sample.hpp"
#include "pipeline/output_maker.hpp"
#include "plan/optimise.hpp"

namespace augmill {

namespace {

Shape shape_before(const Plan& plan, std::size_t stage) {
  Shape shape = plan.input;
  for (const Stage& earlier : std::span{plan.stages}.first(stage)) shape = shape_after(earlier, shape);
  return shape;
}

// The stages from `first` to before `end`, and then a crop.
Plan part_of(const Plan& plan, std::size_t first, std::size_t end, Rect wanted) {
  const auto stages = std::span{plan.stages}.subspan(first, end - first);
  Plan part{shape_before(plan, first), {stages.begin(), stages.end()}};
  if (wanted != whole(output_shape(part).size)) part.stages.emplace_back(Crop{wanted});
  return part;
}

// The result of a Plan that only crops 8-bit pixels in memory. Nothing for any other.
std::optional<Image> cropped_view(const ImageSource& source, const Plan& plan) {
  const auto* held = std::get_if<Image>(&source);
  if (held == nullptr || !held->is_view()) return std::nullopt;
  Image image = *held;
  for (const Stage& stage : without_identity_stages(plan).stages) {
    const auto* crop = std::get_if<Crop>(&stage);
    if (crop == nullptr) return std::nullopt;
    image = image.crop(crop->rect);
  }
  return image;
}

// As seen from the corner of `place`.
Rect within(Rect rect, Rect place) { return {rect.x - place.x, rect.y - place.y, rect.width, rect.height}; }

// What is left of some rectangles outside `hole`.
std::vector<Rect> without(std::span<const Rect> rects, Rect hole) {
  std::vector<Rect> left;
  for (const Rect rect : rects) {
    const Rect cut = intersection(rect, hole);
    if (cut.size().area() == 0) {
      left.push_back(rect);
      continue;
    }
    for (const Rect side : {Rect{rect.x, rect.y, rect.width, cut.y - rect.y},
                            Rect{rect.x, cut.bottom(), rect.width, rect.bottom() - cut.bottom()},
                            Rect{rect.x, cut.y, cut.x - rect.x, cut.height},
                            Rect{cut.right(), cut.y, rect.right() - cut.right(), cut.height}})
      if (side.size().area() > 0) left.push_back(side);
  }
  return left;
}

}  // namespace

void Compositor::render(Renderer& renderer, const PlannedOutput& output, const Settings& settings,
                        const std::optional<WriteOptions>& encode, const ResultCallback& deliver) {
  renderer_ = &renderer;
  output_ = &output;
  settings_ = settings;
  const SampledPlan& sampled = output.sampled;
  draw({*output.images.front(), sampled, sampled.plan.stages.size(), sampled.pastes.size(), settings.exact, 0},
       whole(output_shape(sampled.plan).size), encode,
       [&](const RenderResult& rendered, bool /*lasts*/) { deliver(rendered); });
  warped_.trim();
  runner_.trim();
  for (PixelBuffer& buffer : buffers_) buffer.trim();
}

void Compositor::draw(const Layer& layer, Rect wanted, const std::optional<WriteOptions>& encode, const Take& take) {
  const Plan& plan = layer.sampled.plan;
  if (layer.pastes == 0) {
    const auto [source, done] = output_->sample_of(layer.image).start(layer.image.tile(), layer.exact);
    const Plan part = part_of(plan, done, layer.stages, wanted);
    if (auto image = settings_.on_device || encode ? std::nullopt : cropped_view(source, part))
      take({.image = std::move(*image)}, true);
    else
      run(source, part, layer.exact, encode, take);
    return;
  }

  const auto pastes = std::span{layer.sampled.pastes}.first(layer.pastes);
  const std::size_t stage = pastes.back().stage;
  const std::size_t earlier = std::ranges::lower_bound(pastes, stage, {}, &Paste::stage) - pastes.begin();
  const Plan rest = part_of(plan, stage, layer.stages, wanted);
  // The CPU reads just this of an 8-bit image in memory. A device takes all of it.
  const DecodePlan decoding = settings_.on_device || rest.input.is_deep()
                                  ? DecodePlan{{.region = whole(rest.input.size)}}
                                  : plan_decoding(rest, layer.exact);
  const Rect shown = decoding.window.region;
  const bool exact = layer.exact || error_gain(rest.stages) > most_gain_after_shrinking;

  if (buffers_.size() == layer.depth) buffers_.emplace_back();
  Canvas canvas{rest.input, buffers_[layer.depth]};
  draw_background({layer.image, layer.sampled, stage, earlier, exact, layer.depth + 1}, shown, pastes.subspan(earlier),
                  canvas);
  for (const Paste& paste : pastes.subspan(earlier)) {
    const Rect part = intersection(paste.place, shown);
    if (part.size().area() == 0) continue;
    if (settings_.on_device) ++stats_.on_cpu["mixing"];
    const SampledPlan& sampled = *paste.sampled;
    draw({*paste.partner, sampled, sampled.plan.stages.size(), sampled.pastes.size(), exact, layer.depth + 1},
         within(part, paste.place), std::nullopt, [&](const RenderResult& rendered, bool lasts) {
           const Stopwatch stopwatch{stats_, "mix"};
           canvas.paste(rendered.image, part, paste, lasts);
         });
  }
  if (const auto made = run_from_sources(canvas, decoding)) {
    run(Image{*made}, {output_shape(rest)}, layer.exact, encode, [&](RenderResult rendered, bool lasts) {
      if (settings_.explain) rendered.explanation = describe(decoding);
      take(rendered, lasts);
    });
    return;
  }
  const Image image = [&] {
    const Stopwatch stopwatch{stats_, "mix"};
    return canvas.image();
  }();
  run(image, rest, layer.exact, encode, take);
}

// Gives the pixels that a Renderer would make of the canvas, if the canvas can make the first stage itself.
std::optional<ImageView> Compositor::run_from_sources(const Canvas& canvas, const DecodePlan& decoding) {
  const std::span stages{decoding.plan.stages};
  const auto* warp = stages.empty() ? nullptr : std::get_if<Warp>(&stages.front());
  if (warp == nullptr || decoding.precision != Precision::fast) return std::nullopt;
  const std::optional<ImageView> warped = [&] {
    const Stopwatch stopwatch{stats_, kind_of(stages.front())};
    return canvas.warp(*warp, decoding.window.region, warped_);
  }();
  if (!warped) return std::nullopt;
  return runner_.run(stages.subspan(1), *warped, stats_, decoding.precision, /*disposable=*/true);
}

// A mosaic's own image is padded to the whole canvas, most of which is then covered or never shown.
void Compositor::draw_background(Layer layer, Rect wanted, std::span<const Paste> over, Canvas& canvas) {
  const Plan& plan = layer.sampled.plan;
  Rect place = whole(shape_before(plan, layer.stages).size);
  // What an earlier paste follows, or `preprocess` has made, is no stage to leave out.
  const Paste& next = layer.sampled.pastes[layer.pastes];
  const bool is_its_stage = layer.stages > (next.step > 0 ? layer.sampled.steps[next.step - 1].stages_end : 0);
  const auto* pad = is_its_stage && !plan.input.is_deep() ? std::get_if<Pad>(&plan.stages[layer.stages - 1]) : nullptr;
  if (pad != nullptr) {
    const auto [width, height] = shape_before(plan, --layer.stages).size;
    place = {pad->left, pad->top, width, height};
    const Stopwatch stopwatch{stats_, "mix"};
    std::vector<Rect> bare = without({&wanted, 1}, place);
    for (const Paste& paste : over)
      if (paste.polygons.empty() && paste.opacity == 1) bare = without(bare, paste.place);
    for (const Rect rect : bare) canvas.fill(rect, pad->border.value);
  }
  if (const Rect part = intersection(place, wanted); part.size().area() > 0)
    draw(layer, within(part, place), std::nullopt, [&](const RenderResult& rendered, bool lasts) {
      const Stopwatch stopwatch{stats_, "mix"};
      canvas.copy(rendered.image, part, lasts);
    });
}

void Compositor::run(const ImageSource& source, const Plan& plan, bool exact, const std::optional<WriteOptions>& encode,
                     const Take& take) {
  renderer_->render({source, {&plan, 1}, encode, exact, settings_.explain}, [&](const RenderResult& rendered) {
    if (!rendered.error.empty()) throw InputError{rendered.error};
    take(rendered, false);
  });
}

}  // namespace augmill
