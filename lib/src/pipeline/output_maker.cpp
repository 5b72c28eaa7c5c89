#include "pipeline/output_maker.hpp"

#include "annotation/transform.hpp"
#include "augmill/error.hpp"
#include "device/make_renderer.hpp"
#include "pipeline/shared_sample.hpp"
#include "plan/optimise.hpp"
#include "recipe/sample_plan.hpp"
#include "util/paths.hpp"

namespace augmill {
namespace {

OutputFormat output_format_of(Format format) {
  switch (format) {
    case Format::png: return OutputFormat::png;
    case Format::webp: return OutputFormat::webp;
    case Format::tiff: return OutputFormat::tiff;
    case Format::bmp: return OutputFormat::bmp;
    case Format::npy: return OutputFormat::npy;
    case Format::gif:
    case Format::jpeg: break;
  }
  return OutputFormat::jpeg;
}

}  // namespace

PlannedOutput plan_output(const Recipe& recipe, const OutputId& id, std::string_view name, Shape input,
                          std::int64_t max_pixels, DatasetAccess access) {
  return {id, sample_plan(recipe, name, id.copy, input, max_pixels, id.tile, std::move(access))};
}

Annotations annotate_output(const Recipe& recipe, const PlannedOutput& output, const Annotations& of_sample) {
  const OutputId& id = output.id;
  return transform(id.tile ? touching(of_sample, *id.tile, id.is_first_tile) : of_sample, output.sampled,
                   recipe.labels);
}

WriteOptions write_options_for(const Recipe& recipe, std::string_view path, const EncodedImage& input) {
  WriteOptions options = recipe.output;
  if (options.format != OutputFormat::same) return options;
  options.format = format_by_name(path).value_or(output_format_of(input.format));
  if (input.format == Format::npy) {
    options.channel_axis = input.samples.channel_axis;
    if (input.options.layout == ArrayLayout::channels_first) options.layout = ArrayLayout::channels_first;
  }
  return options;
}

void OutputMaker::render(const InputImage& input, std::span<const PlannedOutput> outputs,
                         const std::optional<WriteOptions>& encode, const ResultCallback& deliver) {
  // An array that is asked for by name has a layout and a type of its own.
  const OutputFormat asked = recipe_.output.format;
  const bool may_keep_bytes =
      encode && recipe_.keep_unchanged &&
      (asked == OutputFormat::same || (asked == output_format_of(input.header().format) && asked != OutputFormat::npy));
  std::vector<Plan> plans;
  std::vector<std::size_t> places;  // Of each Plan among the outputs.
  for (std::size_t place = 0; place < outputs.size(); ++place) {
    const Plan& plan = outputs[place].sampled.plan;
    if (!outputs[place].sampled.pastes.empty()) {
      render_mixed(outputs[place], place, encode, deliver);
      continue;
    }
    if (may_keep_bytes && without_identity_stages(plan).stages.empty() && input.is_read_as_stored()) {
      deliver({.plan = place, .bytes = input.header().bytes, .explanation = "nothing: the input's bytes are kept"});
      continue;
    }
    plans.push_back(plan);
    places.push_back(place);
  }
  if (plans.empty()) return;

  // The tiles of an image share one decoding, so their Plans start after the Crop.
  const std::optional<Rect>& tile = outputs.front().id.tile;
  if (tile)
    for (Plan& plan : plans) {
      plan.stages.erase(plan.stages.begin());
      plan.input.size = tile->size();
    }
  const ImageSource source = [&]() -> ImageSource {
    if (!tile) return input.source();
    const Stopwatch stopwatch{own_stats_, "decode"};
    return input.part(*tile);
  }();
  renderer().render({source, plans, encode, recipe_.exact, options_.explain, options_.revision},
                    [&](RenderResult result) {
                      result.plan = places[result.plan];
                      result.lost_transparency |= tile && input.lost_transparency();
                      deliver(result);
                    });
}

Renderer& OutputMaker::renderer() {
  if (!renderer_) renderer_ = make_renderer(options_.device, options_.worker);
  return *renderer_;
}

void OutputMaker::render_mixed(const PlannedOutput& output, std::size_t place,
                               const std::optional<WriteOptions>& encode, const ResultCallback& deliver) try {
  compositor_.render(renderer(), *output.self, output.sampled,
                     {recipe_.exact, options_.explain, options_.device.backend() != nullptr, options_.revision}, encode,
                     [&](RenderResult result) {
                       result.plan = place;
                       result.lost_transparency =
                           dynamic_cast<const PartnerImage&>(*output.self).sample().lost_transparency();
                       deliver(result);
                     });
} catch (const InputError& error) {
  deliver({.plan = place, .error = error.what()});
}

void OutputMaker::release() {
  own_stats_ = stats();
  renderer_.reset();
  compositor_ = {};
}

StageStats OutputMaker::stats() const {
  StageStats all = own_stats_;
  all += compositor_.stats();
  if (renderer_) all += renderer_->stats();
  return all;
}

}  // namespace augmill
