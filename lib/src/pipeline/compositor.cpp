#include "pipeline/compositor.hpp"

#include <algorithm>

#include "augmill/error.hpp"
#include "cpu/decode_plan.hpp"
#include "pipeline/canvas.hpp"
#include "pipeline/shared_sample.hpp"
#include "plan/error_gain.hpp"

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

void Compositor::render(Renderer& renderer, const Partner& self, const SampledPlan& sampled, const Settings& settings,
                        const std::optional<WriteOptions>& encode, const ResultCallback& deliver) {
  renderer_ = &renderer;
  settings_ = settings;
  draw({self, sampled, sampled.plan.stages.size(), sampled.pastes.size(), settings.exact, 0},
       whole(output_shape(sampled.plan).size), encode, deliver);
  for (PixelBuffer& buffer : buffers_) buffer.trim();
}

void Compositor::draw(const Layer& layer, Rect wanted, const std::optional<WriteOptions>& encode,
                      const ResultCallback& take) {
  const Plan& plan = layer.sampled.plan;
  if (layer.pastes == 0) {
    const auto [source, done] =
        dynamic_cast<const PartnerImage&>(layer.image).sample().start(layer.image.tile(), layer.exact);
    run(source, part_of(plan, done, layer.stages, wanted), layer.exact, encode, take);
    return;
  }

  const auto pastes = std::span{layer.sampled.pastes}.first(layer.pastes);
  const std::size_t stage = pastes.back().stage;
  const std::size_t earlier = std::ranges::lower_bound(pastes, stage, {}, &Paste::stage) - pastes.begin();
  const Plan rest = part_of(plan, stage, layer.stages, wanted);
  // The CPU reads just this of an 8-bit image in memory. A device takes all of it.
  const EncodedImage in_memory{.format = Format::png, .stored = rest.input.size, .channels = rest.input.channels};
  const Rect shown =
      settings_.on_device || rest.input.is_deep()
          ? whole(rest.input.size)
          : plan_decoding(in_memory, rest, layer.exact, static_cast<Revision>(settings_.revision)).window.region;
  const bool exact = layer.exact || error_gain(rest.stages) > most_gain_after_shrinking;

  if (buffers_.size() == layer.depth) buffers_.emplace_back();
  Canvas canvas{rest.input, buffers_[layer.depth]};
  draw_ground({layer.image, layer.sampled, stage, earlier, exact, layer.depth + 1}, shown, pastes.subspan(earlier),
              canvas);
  for (const Paste& paste : pastes.subspan(earlier)) {
    const Rect part = intersection(paste.place, shown);
    if (part.size().area() == 0) continue;
    if (settings_.on_device) ++stats_.on_cpu["mixing"];
    const SampledPlan& sampled = *paste.sampled;
    draw({*paste.partner, sampled, sampled.plan.stages.size(), sampled.pastes.size(), exact, layer.depth + 1},
         within(part, paste.place), std::nullopt, [&](const RenderResult& image) {
           const Stopwatch stopwatch{stats_, "mix"};
           canvas.paste(image, part, paste);
         });
  }
  run(canvas.source(), rest, layer.exact, encode, take);
}

// A mosaic's own image is padded to the whole canvas, most of which is then covered or never shown.
void Compositor::draw_ground(Layer layer, Rect wanted, std::span<const Paste> over, Canvas& canvas) {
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
    draw(layer, within(part, place), std::nullopt, [&](const RenderResult& image) {
      const Stopwatch stopwatch{stats_, "mix"};
      canvas.copy(image, part);
    });
}

void Compositor::run(const ImageSource& source, const Plan& plan, bool exact, const std::optional<WriteOptions>& encode,
                     const ResultCallback& take) {
  renderer_->render({source, {&plan, 1}, encode, exact, settings_.explain, settings_.revision},
                    [&](const RenderResult& rendered) {
                      if (!rendered.error.empty()) throw InputError{rendered.error};
                      take(rendered);
                    });
}

}  // namespace augmill
