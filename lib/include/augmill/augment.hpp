#pragma once

#include <opencv2/core/mat.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "augmill/labels.hpp"
#include "augmill/recipe.hpp"

namespace augmill {

/// Applies a recipe to one image, on the CPU. The image is 8-bit gray or RGB, or is 16-bit or float32 with up to 64
/// channels. `name` and `copy` choose the random values: a run draws the same values for that copy of the input whose
/// relative path is `name`. It is safe to call from many threads.
/// Throws UsageError for another kind of image, and InputError if a step does not fit this one.
cv::Mat augment(const Recipe& recipe, const cv::Mat& image, std::string_view name, int copy = 0);

/// Augments each image of a batch once. The images are named "0", "1" and so on, so pass a new `copy` for each batch.
std::vector<cv::Mat> augment(const Recipe& recipe, std::span<const cv::Mat> images, int copy = 0);

struct Augmented {
  /// The result, converted as the recipe's `output` says. With `channels_first`, it has three dimensions.
  cv::Mat image;
  Labels labels;
  std::vector<std::string> warnings;
};

/// Augments an image and transforms its labels, as a run does. An object that has only keypoints is never dropped.
/// Throws UsageError for invalid labels, and for a recipe that mixes images, which needs a Loader.
Augmented augment_labelled(const Recipe& recipe, const cv::Mat& image, const Labels& labels, std::string_view name,
                           int copy = 0, const LabelSchema& schema = {});

}  // namespace augmill
