#include "api/given_labels.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "annotation/keypoint_symmetry.hpp"
#include "api/arguments.hpp"
#include "loader/in_memory.hpp"
#include "ops/needs.hpp"
#include "pipeline/named_classes.hpp"

namespace augmill {
namespace {

CategoryRef category_for(int label, std::size_t keypoints, const LabelSchema& schema) {
  if (label < 0 || (!schema.classes.empty() && label >= std::ssize(schema.classes)))
    throw UsageError{fmt::format("the label {} is not the index of a class", label)};
  Category category{.id = label, .name = schema.classes.empty() ? std::to_string(label) : schema.classes[label]};
  if (schema.flip_index.size() == keypoints) category.flip_index = schema.flip_index;
  return unlisted(std::move(category));
}

std::shared_ptr<const MirrorPairs> check_named_classes(const Recipe& recipe, const LabelSchema& schema) {
  const PipelineNeeds needs = needs_of(recipe.pipeline.get());
  const bool names_pairs = recipe.labels.mirror_pairs && !recipe.labels.mirror_pairs->empty();
  if (needs.class_names.empty() && !names_pairs && std::ranges::none_of(schema.classes, names_a_side)) return nullptr;
  require_argument(!schema.classes.empty(),
                   "the recipe refers to classes by name, so the classes argument must list their names");
  Dataset dataset{.info = {.kind = LabelKind::objects,
                           .legend = std::make_shared<const MaskLegend>(legend_of_names(schema.classes))}};
  for (const std::string& name : schema.classes)
    dataset.info.categories.add({.id = std::ssize(dataset.info.categories.all()), .name = name});
  check_class_names(needs, dataset.info, {});
  return find_mirror_pairs(recipe.labels, dataset.info, {});
}

}  // namespace

GivenLabels read_given(const Labels& labels, const LabelSchema& schema, Size size, const Recipe& recipe) {
  require_argument(is_flip_index(schema.flip_index, schema.flip_index.size()),
                   "the flip index must list each keypoint once, and swap them in pairs");
  GivenLabels given{Annotations::of_objects({size}), Annotations::of_objects({size})};
  Annotations& annotations = given.annotations;
  given.points.mirror_pairs = annotations.mirror_pairs = check_named_classes(recipe, schema);

  for (std::size_t record = 0; const LabelledObject& one : labels.objects) {
    require_argument(
        one.keypoints.empty() || schema.flip_index.empty() || one.keypoints.size() == schema.flip_index.size(),
        "the flip index must have an entry for each keypoint of an object");
    Object object = to_object(one, category_for(one.label, one.keypoints.size(), schema), record++, size);
    (one.box || !one.polygons.empty() ? annotations : given.points).add(std::move(object));
  }
  for (const int label : labels.classes) annotations.classes.push_back(category_for(label, 0, schema));

  if (const cv::Mat& mask = labels.mask; !mask.empty()) {
    require_argument(mask.dims == 2 && mask.cols == size.width && mask.rows == size.height,
                     "the mask must have the size of the image");
    require_argument((mask.depth() == CV_8U || mask.depth() == CV_16U) && mask.channels() <= 4,
                     "the mask must be 8-bit or 16-bit, with 1 to 4 channels");
    annotations.masks.push_back(to_mask_layer(mask));
    if (!schema.classes.empty())
      annotations.legend = std::make_shared<const MaskLegend>(legend_of_names(schema.classes));
  }
  return given;
}

}  // namespace augmill
