#pragma once

#include <opencv2/core/mat.hpp>
#include <utility>

#include "augmill/device.hpp"

/// The grouped channel shuffle of ShuffleNet. With g groups over C channels, output channel i is input channel
/// (i mod g) * (C / g) + i div g.
///
/// Tensors are 8-bit or float32, with their channels last: a cv::Mat of any dimensions, and of as many channels as
/// OpenCV allows. Every call throws UsageError if two tensors differ in size or depth, or if `groups` does not
/// divide C. It throws EnvironmentError if the device fails, and never falls back to the CPU.

namespace augmill {

using TensorPair = std::pair<cv::Mat, cv::Mat>;

cv::Mat channel_shuffle(const cv::Mat& tensor, int groups, const Device& device = {});

/// Joins the channels of two tensors, and shuffles them.
cv::Mat channel_shuffle(const cv::Mat& first, const cv::Mat& second, int groups, const Device& device = {});

/// Joins and shuffles, and then splits the result into tensors with the channel counts of the inputs.
TensorPair channel_shuffle_split(const cv::Mat& first, const cv::Mat& second, int groups, const Device& device = {});

/// These invert the three shuffles, and so also propagate gradients. `first_channels` is where the inputs were joined.
cv::Mat channel_unshuffle(const cv::Mat& tensor, int groups, const Device& device = {});
TensorPair channel_unshuffle(const cv::Mat& tensor, int first_channels, int groups, const Device& device = {});
TensorPair channel_unshuffle_split(const cv::Mat& first, const cv::Mat& second, int groups, const Device& device = {});

}  // namespace augmill
