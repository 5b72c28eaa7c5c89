#include "augmill/channel_shuffle.hpp"

#include <fmt/core.h>

#include <numeric>
#include <opencv2/core.hpp>

#include "device/backend.hpp"

namespace augmill {
namespace {

void require_tensor(const cv::Mat& tensor) {
  if (tensor.empty()) throw UsageError("channel shuffle: a tensor is empty");
  if (tensor.depth() != CV_8U && tensor.depth() != CV_32F) {
    throw UsageError("channel shuffle: a tensor must be 8-bit or float32");
  }
}

std::vector<int> channel_range(int begin, int end) {
  std::vector<int> channels(end - begin);
  std::iota(channels.begin(), channels.end(), begin);
  return channels;
}

// Channels are numbered on through all the inputs.
cv::Mat pick_channels(const std::vector<cv::Mat>& inputs, std::span<const int> order) {
  const cv::Mat& like = inputs.front();
  cv::Mat output(like.dims, like.size.p, CV_MAKETYPE(like.depth(), static_cast<int>(order.size())));
  std::vector<int> from_to;
  for (int to = 0; const int from : order) from_to.insert(from_to.end(), {from, to++});
  cv::mixChannels(inputs.data(), inputs.size(), &output, 1, from_to.data(), order.size());
  return output;
}

cv::Mat reorder_on(Backend& backend, const cv::Mat& tensor, const std::vector<int>& order) {
  if (const Placement placement = backend.place(Reordering{order}, {}, true); placement.route == nullptr) {
    throw EnvironmentError(fmt::format("channel shuffle on {}: {}", backend.cards().front().name, placement.reason));
  }
  auto queue = backend.lend_queue(0);
  cv::Mat result = queue->reorder(tensor, order).clone();
  backend.take_back(0, std::move(queue));
  return result;
}

enum class Direction : std::uint8_t { forward, back };

cv::Mat shuffle_joined(const std::vector<cv::Mat>& inputs, int groups, Direction direction, const Device& device) {
  int channels = 0;
  for (const cv::Mat& input : inputs) {
    require_tensor(input);
    if (input.size != inputs.front().size || input.depth() != inputs.front().depth()) {
      throw UsageError("channel shuffle: the two tensors differ in size or depth");
    }
    channels += input.channels();
  }
  if (channels > CV_CN_MAX) {
    throw UsageError(
        fmt::format("channel shuffle: there are {} channels, but a cv::Mat holds at most {}", channels, CV_CN_MAX));
  }
  if (groups < 1 || channels % groups != 0) {
    throw UsageError(fmt::format("channel shuffle: {} groups do not divide {} channels", groups, channels));
  }

  // The shuffle transposes a table of groups by members, so its inverse is the shuffle with the two swapped.
  const int rows = direction == Direction::forward ? groups : channels / groups;
  std::vector<int> order = channel_range(0, channels);
  for (int& channel : order) channel = channel % rows * (channels / rows) + channel / rows;

  if (device.backend() == nullptr) return pick_channels(inputs, order);
  const cv::Mat joined = inputs.size() == 1 ? inputs.front() : pick_channels(inputs, channel_range(0, channels));
  return reorder_on(*device.backend(), joined, order);
}

TensorPair split_channels(const cv::Mat& tensor, int at) {
  if (at < 1 || at >= tensor.channels()) {
    throw UsageError(
        fmt::format("channel shuffle: {} channels cannot be split after channel {}", tensor.channels(), at));
  }
  return {pick_channels({tensor}, channel_range(0, at)), pick_channels({tensor}, channel_range(at, tensor.channels()))};
}

}  // namespace

cv::Mat channel_shuffle(const cv::Mat& tensor, int groups, const Device& device) {
  return shuffle_joined({tensor}, groups, Direction::forward, device);
}

cv::Mat channel_shuffle(const cv::Mat& first, const cv::Mat& second, int groups, const Device& device) {
  return shuffle_joined({first, second}, groups, Direction::forward, device);
}

TensorPair channel_shuffle_split(const cv::Mat& first, const cv::Mat& second, int groups, const Device& device) {
  return split_channels(channel_shuffle(first, second, groups, device), first.channels());
}

cv::Mat channel_unshuffle(const cv::Mat& tensor, int groups, const Device& device) {
  return shuffle_joined({tensor}, groups, Direction::back, device);
}

TensorPair channel_unshuffle(const cv::Mat& tensor, int first_channels, int groups, const Device& device) {
  return split_channels(channel_unshuffle(tensor, groups, device), first_channels);
}

TensorPair channel_unshuffle_split(const cv::Mat& first, const cv::Mat& second, int groups, const Device& device) {
  return split_channels(shuffle_joined({first, second}, groups, Direction::back, device), first.channels());
}

}  // namespace augmill
