#include "pipeline/output_maker.hpp"

#include <algorithm>
#include <tuple>

#include "annotation/transform.hpp"
#include "augmill/error.hpp"
#include "device/make_renderer.hpp"
#include "ops/needs.hpp"
#include "pipeline/loaded_sample.hpp"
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
    case Format::heif:
    case Format::jpeg: break;
  }
  return OutputFormat::jpeg;
}

void visit_pastes(const SampledPlan& sampled, const std::function<void(const Paste&)>& visit) {
  for (const Paste& paste : sampled.pastes) {
    visit(paste);
    visit_pastes(*paste.sampled, visit);
  }
}

}  // namespace

const LoadedSample& PlannedOutput::sample_of(const Partner& partner) const {
  const auto found = std::ranges::find_if(images, [&](const auto& image) { return image.get() == &partner; });
  return images.at(found - images.begin())->sample();
}

void PlannedOutput::for_each_paste(const std::function<void(const Paste&, const LoadedSample&)>& visit) const {
  visit_pastes(sampled, [&](const Paste& paste) { visit(paste, sample_of(*paste.partner)); });
}

PlannedOutput plan_output(const Recipe& recipe, const OutputId& id, std::string_view name, Shape input,
                          std::int64_t max_pixels, DatasetAccess access) {
  access.epoch = id.epoch;
  return {id, sample_plan(recipe, name, id.copy, input, max_pixels, id.tile, std::move(access))};
}

Annotations annotate_output(const Recipe& recipe, const PlannedOutput& output, const Annotations& of_sample) {
  const OutputId& id = output.id;
  return transform(id.tile ? objects_in_rect(of_sample, *id.tile, id.is_first_tile) : of_sample, output.sampled,
                   recipe.labels);
}

ReadOptions read_options_for(const Recipe& recipe, std::string_view name, int channels, bool writes_files) {
  ReadOptions options = recipe.input;
  if (channels > 1) options.pages = Pages::channels;
  if ((channels == 2 || channels == 4) && options.alpha == Alpha::automatic) options.alpha = Alpha::data;
  const OutputFormat format = format_of_outputs(recipe, name);
  // An image that is mixed with others must have their channels, and so must one in a batch.
  options.output_holds_transparency = writes_files && options.mode == ReadMode::unchanged &&
                                      format != OutputFormat::jpeg && recipe.output.format != OutputFormat::npy &&
                                      !needs_of(recipe.pipeline.get()).mixes();
  return options;
}

OutputFormat format_of_outputs(const Recipe& recipe, std::string_view name) {
  const OutputFormat asked = recipe.output.format, own = format_by_name(name).value_or(OutputFormat::same);
  return asked == OutputFormat::same || (asked == OutputFormat::automatic && own == OutputFormat::jpeg) ? own : asked;
}

WriteOptions write_options_for(const Recipe& recipe, std::string_view path, const EncodedImage& input) {
  WriteOptions options = recipe.output;
  const bool is_same = options.format == OutputFormat::same;
  options.format = format_of_outputs(recipe, path);
  if (options.format == OutputFormat::same) options.format = output_format_of(input.format);
  if (options.format == OutputFormat::automatic) options.format = first_format_holding(input);
  const StoredSamples& stored = input.samples;
  options.rgb_bands = stored.rgb_bands;
  options.page_channels = stored.page_channels;
  if (!is_same) return options;
  options.lossless = stored.lossless;
  options.channel_axis = stored.channel_axis;
  if (stored.channels_first) options.layout = ArrayLayout::channels_first;
  return options;
}

void OutputMaker::render(const InputImage& input, std::span<const PlannedOutput> outputs,
                         const std::optional<WriteOptions>& encode, const ResultCallback& deliver) {
  // An array that is asked for by name has a layout and a type of its own.
  const OutputFormat asked = recipe_.output.format;
  const bool may_keep_bytes =
      encode && recipe_.keep_unchanged &&
      (asked == OutputFormat::same ||
       (encode->format == output_format_of(input.header().format) && asked != OutputFormat::npy));
  std::optional<std::string> damage;
  std::vector<Plan> plans;
  std::vector<std::size_t> places;  // Of each Plan among the outputs.
  for (std::size_t place = 0; place < outputs.size(); ++place) {
    const Plan& plan = outputs[place].sampled.plan;
    if (!outputs[place].sampled.pastes.empty()) {
      render_mixed(outputs[place], place, encode, deliver);
      continue;
    }
    if (may_keep_bytes && without_identity_stages(plan).stages.empty() && input.is_read_as_stored()) {
      if (!damage) damage = find_damage(input);
      if (damage->empty())
        deliver({.plan = place, .bytes = input.header().bytes, .explanation = "nothing: the input's bytes are kept"});
      else
        deliver({.plan = place, .error = *damage});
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
    return input.tile(*tile);
  }();
  renderer().render({source, plans, encode, recipe_.exact, options_.explain}, [&](RenderResult result) {
    result.plan = places[result.plan];
    result.lost_transparency |= std::holds_alternative<Image>(source) && input.lost_transparency();
    deliver(result);
  });
}

// An image that is only copied is checked too, so that a damaged one does not reach OUTPUT.
std::string OutputMaker::find_damage(const InputImage& input) try {
  const Stopwatch stopwatch{own_stats_, "decode"};
  const EncodedImage& header = input.header();
  // Any bytes are valid samples in these formats, and reading the header has checked the length.
  if (header.format == Format::bmp || header.format == Format::npy) return {};
  if (header.scales == Scales::full) {
    std::ignore = input.crop({0, 0, 1, 1});
    return {};
  }
  // To reach the last row of a JPEG, the decoder reads every code before it, but makes none of those pixels.
  const Rect last_row{0, scaled_size(header.stored, 1).height - 1, 1, 1};
  const Reduction reduction = header.scales == Scales::eighths ? Reduction::lowest_frequencies : Reduction::as_libjpeg;
  if (!decoder_) decoder_ = std::make_unique<Decoder>();
  PixelBuffer buffer;
  decoder_->decode(header, {1, last_row, reduction}, buffer);
  return {};
} catch (const InputError& error) {
  return error.what();
}

Renderer& OutputMaker::renderer() {
  if (!renderer_) renderer_ = make_renderer(options_.device, options_.worker);
  return *renderer_;
}

void OutputMaker::render_mixed(const PlannedOutput& output, std::size_t place,
                               const std::optional<WriteOptions>& encode, const ResultCallback& deliver) try {
  compositor_.render(renderer(), output, {recipe_.exact, options_.explain, options_.device.backend() != nullptr},
                     encode, [&](RenderResult result) {
                       result.plan = place;
                       result.lost_transparency = output.images.front()->sample().lost_transparency();
                       deliver(result);
                     });
} catch (const InputError& error) {
  deliver({.plan = place, .error = error.what()});
}

void OutputMaker::release() {
  own_stats_ = stats();
  renderer_.reset();
  decoder_.reset();
  compositor_ = {};
}

StageStats OutputMaker::stats() const {
  StageStats all = own_stats_;
  all += compositor_.stats();
  if (renderer_) all += renderer_->stats();
  return all;
}

}  // namespace augmill
