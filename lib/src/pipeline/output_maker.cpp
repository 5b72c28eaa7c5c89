#include "pipeline/output_maker.hpp"

#include "annotation/transform.hpp"
#include "device/make_renderer.hpp"
#include "recipe/sample_plan.hpp"
#include "util/paths.hpp"

namespace augmill {
namespace {

OutputFormat output_format_of(Format format) {
  switch (format) {
    case Format::png: return OutputFormat::png;
    case Format::webp: return OutputFormat::webp;
    case Format::jpeg: break;
  }
  return OutputFormat::jpeg;
}

}  // namespace

PlannedOutput plan_output(const Recipe& recipe, const OutputId& id, std::string_view name, Shape input,
                          std::int64_t max_pixels) {
  return {id, sample_plan(recipe, name, id.copy, input, max_pixels, id.tile)};
}

Annotations annotate_output(const Recipe& recipe, const PlannedOutput& output, const Annotations& of_sample) {
  return transform(of_sample, output.sampled, recipe.labels);
}

WriteOptions write_options_for(const Recipe& recipe, std::string_view path, const EncodedImage& input) {
  WriteOptions options = recipe.output;
  if (options.format == OutputFormat::same)
    options.format = format_by_name(path).value_or(output_format_of(input.format));
  return options;
}

void OutputMaker::render(const InputImage& input, std::span<const PlannedOutput> outputs,
                         const std::optional<WriteOptions>& encode, const ResultCallback& deliver) {
  std::vector<Plan> plans;
  plans.reserve(outputs.size());
  for (const PlannedOutput& output : outputs) plans.push_back(output.sampled.plan);
  if (!renderer_) renderer_ = make_renderer(options_.device, options_.worker);
  renderer_->render({input.source(), plans, encode, recipe_.exact, options_.explain, options_.revision}, deliver);
}

void OutputMaker::release() {
  released_ = stats();
  renderer_.reset();
}

StageStats OutputMaker::stats() const {
  StageStats all = released_;
  if (renderer_) all += renderer_->stats();
  return all;
}

}  // namespace augmill
