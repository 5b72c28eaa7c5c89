#pragma once

#include <opencv2/core/mat.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "augmill/labels.hpp"
#include "augmill/recipe.hpp"

namespace augmill {

/// Applies a recipe to an 8-bit gray or RGB image, on the CPU. `name` and `copy` choose the random values: they are
/// those that a run draws for the input of that relative path. Safe to call from many threads.
/// The image may also be 16-bit or float32, of up to 64 channels.
/// Throws UsageError for another kind of image, and InputError if a step does not fit this one.
cv::Mat augment(const Recipe& recipe, const cv::Mat& image, std::string_view name, int copy = 0);

/// One copy of each image of a batch. Their names are "0", "1" and so on, so pass another `copy` for each batch.
std::vector<cv::Mat> augment(const Recipe& recipe, std::span<const cv::Mat> images, int copy = 0);

struct Augmented {
  /// With the `dtype`, `mean` and `std` of the recipe's `output`. For `channels_first` it has three dimensions.
  cv::Mat image;
  Labels labels;
  std::vector<std::string> warnings;
};

/// As `augment`, and the labels follow as they do in a run. An object with keypoints alone is never dropped.
/// Throws UsageError for labels that mean nothing, and for a recipe that mixes images: a Loader does that.
Augmented augment_labelled(const Recipe& recipe, const cv::Mat& image, const Labels& labels, std::string_view name,
                           int copy = 0, const LabelSchema& schema = {});

}  // namespace augmill
