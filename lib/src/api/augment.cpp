#include "augmill/augment.hpp"

#include <string>

#include "augmill/error.hpp"
#include "ops/needs.hpp"
#include "pipeline/output_maker.hpp"
#include "plan/samples.hpp"

namespace augmill {
namespace {

cv::Mat augment_with(OutputMaker& maker, const Recipe& recipe, const cv::Mat& image, std::string_view name, int copy) {
  const ReadOptions& options = recipe.input;
  const bool allows_deep =
      options.depth != BitDepth::by_format || options.alpha == Alpha::keep || options.window != IntensityWindow{};
  if (image.empty() || image.dims != 2 || image.channels() > max_channels ||
      (!allows_deep && image.type() != CV_8UC1 && image.type() != CV_8UC3))
    throw UsageError{"augment takes an 8-bit image of 1 or 3 channels, or with input.depth one of up to 64"};
  if (const PipelineNeeds needs = needs_of(recipe.pipeline.get()); needs.mixes() || !needs.class_names.empty())
    throw UsageError{"augment has one image and no labels, but the recipe mixes images or names classes; use run"};
  const InputImage input{std::string{name}, image, recipe.input};
  const PlannedOutput output = plan_output(recipe, {.copy = copy}, name, input.header().oriented(), default_max_pixels);
  cv::Mat result;
  maker.render(input, {&output, 1}, std::nullopt, [&](const RenderResult& rendered) {
    if (!rendered.error.empty()) throw InputError{rendered.error};
    result =
        rendered.deep.channels.empty() ? to_mat(rendered.image.pixels, rendered.image.channels) : to_mat(rendered.deep);
  });
  return result;
}

}  // namespace

cv::Mat augment(const Recipe& recipe, const cv::Mat& image, std::string_view name, int copy) {
  OutputMaker maker{recipe};
  return augment_with(maker, recipe, image, name, copy);
}

std::vector<cv::Mat> augment(const Recipe& recipe, std::span<const cv::Mat> images, int copy) {
  OutputMaker maker{recipe};
  std::vector<cv::Mat> results;
  for (const cv::Mat& image : images)
    results.push_back(augment_with(maker, recipe, image, std::to_string(results.size()), copy));
  return results;
}

}  // namespace augmill
