#include "pipeline/shared_sample.hpp"

#include "annotation/transform.hpp"
#include "augmill/error.hpp"

namespace augmill {

SharedSample::SharedSample(const DatasetPlan& plan, const Sample& sample, RendererPool& renderers)
    : recipe_(plan.recipe()),
      renderers_(renderers),
      image_(sample.name, sample.file, recipe_.input, plan.max_pixels()),
      labels_(plan, sample, image_.header()) {
  constexpr std::int64_t most_pixels_held = std::int64_t{1280} * 1280;
  const Shape shape = image_.header().oriented();
  if (recipe_.tile || shape.is_deep()) return;
  preprocess_ = sample_plan(recipe_, sample.name, unaugmented, shape, plan.max_pixels(), std::nullopt,
                            {[this] { return labels_.annotations(); }})
                    .plan;
  held_ = output_shape(preprocess_).size.area() <= most_pixels_held ? Held::preprocessed : Held::encoded;
}

std::int64_t SharedSample::bytes() const {
  const Shape shape = image_.header().oriented();
  const std::int64_t pixels = held_ == Held::decoded        ? shape.size.area() * (shape.is_deep() ? shape.planes() : 1)
                              : held_ == Held::preprocessed ? output_shape(preprocess_).size.area()
                                                            : 0;
  return std::ssize(image_.header().bytes) + 4 * pixels + 2 * shape.size.area() * labels_.mask_count();
}

void SharedSample::verify() const {
  std::ignore = labels_.annotations();
  if (held_ != Held::encoded) {
    std::ignore = start(std::nullopt, recipe_.exact);
    return;
  }
  const std::scoped_lock lock{mutex_};
  render({preprocess_.input, {Resample{to_box(whole(preprocess_.input.size)), {8, 8}}}});
}

SharedSample::Start SharedSample::start(const std::optional<Rect>& tile, bool exact) const {
  if (held_ == Held::decoded)
    return {image_.part(tile.value_or(whole(image_.header().oriented().size))), tile ? 1U : 0U};
  if (held_ == Held::encoded || (exact != recipe_.exact && !preprocess_.stages.empty())) return {image_.source()};
  if (preprocess_.stages.empty()) return {image_.part(whole(preprocess_.input.size))};
  const std::scoped_lock lock{mutex_};
  if (preprocessed_.pixels.data == nullptr) render(preprocess_);
  return {preprocessed_, preprocess_.stages.size()};
}

void SharedSample::render(const Plan& plan) const {
  renderers_.render({image_.source(), {&plan, 1}, std::nullopt, recipe_.exact}, [&](const RenderResult& rendered) {
    if (!rendered.error.empty()) throw InputError{rendered.error};
    preprocessed_ = {buffer_.reshape(rendered.image.pixels.size), rendered.image.channels};
    rendered.image.pixels.mat().copyTo(preprocessed_.pixels.mat());
    lost_transparency_ = rendered.lost_transparency;
  });
}

Annotations PartnerImage::annotations() const {
  const Annotations& all = sample_->labels().annotations();
  return tile() ? touching(all, *tile(), false) : all;
}

void for_each_paste(const SampledPlan& sampled, const std::function<void(const Paste&, const SharedSample&)>& visit) {
  for (const Paste& paste : sampled.pastes) {
    visit(paste, dynamic_cast<const PartnerImage&>(*paste.partner).sample());
    for_each_paste(*paste.sampled, visit);
  }
}

}  // namespace augmill
