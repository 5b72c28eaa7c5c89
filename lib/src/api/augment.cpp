#include "augmill/augment.hpp"

#include <algorithm>
#include <string>

#include "annotation/mask_areas.hpp"
#include "api/given_labels.hpp"
#include "augmill/error.hpp"
#include "loader/in_memory.hpp"
#include "ops/needs.hpp"
#include "pipeline/output_maker.hpp"
#include "plan/samples.hpp"

namespace augmill {
namespace {

void require_readable(const cv::Mat& image) {
  if (image.empty() || image.dims != 2 || image.channels() > max_channels)
    throw UsageError{"augment takes an image of two dimensions and 1 to 64 channels"};
}

// Those that leave the image stay, with their keypoints absent.
void add_lone_points(const Annotations& points, const PlannedOutput& output, Augmented& result) {
  Annotations moved = annotate_output({.labels = {.min_visibility = 0, .min_size = 0}}, output, points);
  const std::vector<LabelledObject> kept = to_labels(moved, {}).objects;
  std::vector<LabelledObject>& objects = result.labels.objects;
  for (auto next = kept.begin(); const Object& given : points.objects) {
    const auto index = static_cast<int>(given.record);
    const bool is_kept = next != kept.end() && next->index == index;
    objects.push_back(is_kept ? *next++
                              : LabelledObject{.label = static_cast<int>(*given.category->id), .index = index});
    objects.back().box.reset();
    objects.back().keypoints.resize(given.keypoints.size());
  }
  std::ranges::sort(objects, {}, &LabelledObject::index);
  std::ranges::move(moved.warnings, std::back_inserter(result.warnings));
}

cv::Mat augment_with(OutputMaker& maker, const Recipe& recipe, const cv::Mat& image, std::string_view name, int copy) {
  require_readable(image);
  if (const PipelineNeeds needs = needs_of(recipe.pipeline.get()); needs.mixes() || !needs.class_names.empty())
    throw UsageError{
        Diagnostic{.message = "the recipe mixes images or names classes, but augment was given one image and no labels",
                   .hint = "Use run instead."}};
  const InputImage input{std::string{name}, image, recipe.input};
  const PlannedOutput output = plan_output(recipe, {.copy = copy}, name, input.header().oriented(), default_max_pixels);
  cv::Mat result;
  render_pixels(maker, input, output, [&](const RenderResult& rendered) { result = rendered.image.to_mat(); });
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

Augmented augment_labelled(const Recipe& recipe, const cv::Mat& image, const Labels& labels, std::string_view name,
                           int copy, const LabelSchema& schema) {
  require_readable(image);
  if (needs_of(recipe.pipeline.get()).mixes())
    throw UsageError{Diagnostic{.message = "the recipe mixes images, but augment was given only one",
                                .hint = "Use a Loader or run instead."}};
  if (copy < unaugmented) throw UsageError{"copy must be 0 or more, or -1 to apply only preprocess"};
  const InputImage input{std::string{name}, image, recipe.input};
  const Shape shape = input.header().oriented();
  const GivenLabels given = read_given(labels, schema, shape.size, recipe);
  const PlannedOutput output = plan_output(
      recipe, {.copy = copy}, name, shape, default_max_pixels,
      {.labels = [&] { return given.annotations; },
       .forbids_repeats =
           [&] { return !given.points.objects.empty() || forbids_repeats(given.annotations, recipe.labels); }});

  Augmented result;
  Annotations moved = annotate_output(recipe, output, given.annotations);
  if (moved.counts.contains("dropped_no_area") || moved.counts.contains("dropped_outside_picture"))
    moved.warn("an object was dropped, because it has no area inside the input image");
  result.labels = to_labels(moved, {});
  result.warnings = std::move(moved.warnings);
  if (!given.points.objects.empty()) add_lone_points(given.points, output, result);

  OutputMaker maker{recipe};
  render_pixels(maker, input, output, [&](const RenderResult& rendered) {
    const auto [sides, depth] = tensor_shape(rendered.image.shape(), recipe.output);
    result.image = recipe.output.layout == ArrayLayout::channels_last
                       ? cv::Mat(sides[0], sides[1], CV_MAKETYPE(depth, sides[2]))
                       : cv::Mat(3, sides.data(), depth);
    write_tensor(rendered.image, recipe.output, result.image.data);
  });
  return result;
}

}  // namespace augmill
