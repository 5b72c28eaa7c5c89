#include "augmill/channel_shuffle.hpp"

#include "augmill/error.hpp"
#include "catch.hpp"
#include "rig.hpp"

namespace augmill::rig {
namespace {

// A view into a larger tensor, so that its rows do not touch.
cv::Mat random_tensor(int depth, int channels, int seed) {
  cv::Mat flat(7, 9 * channels, depth);
  cv::RNG(seed).fill(flat, cv::RNG::UNIFORM, 0, 256);
  return flat.reshape(channels)(cv::Rect{1, 2, 5, 3});
}

// The paper's definition: lay the channels out as a table with a row for each group, and read it by columns.
cv::Mat shuffled_by_transposing(const cv::Mat& tensor, int groups) {
  const cv::Mat pixels = tensor.clone().reshape(1, static_cast<int>(tensor.total()));
  cv::Mat result;
  for (int pixel = 0; pixel < pixels.rows; ++pixel) {
    result.push_back(cv::Mat{pixels.row(pixel).reshape(1, groups).t()}.reshape(1, 1));
  }
  return result.reshape(tensor.channels(), tensor.rows);
}

cv::Mat joined(const cv::Mat& first, const cv::Mat& second) {
  const int pixels = static_cast<int>(first.total());
  cv::Mat both;
  cv::hconcat(first.clone().reshape(1, pixels), second.clone().reshape(1, pixels), both);
  return both.reshape(both.cols, first.rows);
}

bool same_pair(const TensorPair& pair, const cv::Mat& first, const cv::Mat& second) {
  return difference(pair.first, first) == 0 && difference(pair.second, second) == 0;
}

TEST_CASE("the grouped shuffle follows its definition, and its inverse undoes it, for every number of groups") {
  const bool on_device = GENERATE(false, true);
  const Device device = on_device ? open_double() : Device{};
  std::int64_t calls = 0;
  for (const int depth : {CV_8U, CV_32F}) {
    for (const auto& [left, right] : {std::pair{1, 1}, {6, 6}, {5, 7}, {58, 58}}) {
      const cv::Mat first = random_tensor(depth, left, 1), second = random_tensor(depth, right, 2);
      const cv::Mat both = joined(first, second);
      for (int groups = 1; groups <= left + right; ++groups) {
        if ((left + right) % groups != 0) continue;
        CAPTURE(on_device, depth, left, right, groups);
        const cv::Mat expected = shuffled_by_transposing(both, groups);
        CHECK(difference(channel_shuffle(both, groups, device), expected) == 0);
        CHECK(difference(channel_shuffle(first, second, groups, device), expected) == 0);
        const auto [head, tail] = channel_shuffle_split(first, second, groups, device);
        CHECK(head.channels() == left);
        CHECK(difference(joined(head, tail), expected) == 0);
        CHECK(difference(channel_unshuffle(expected, groups, device), both) == 0);
        CHECK(same_pair(channel_unshuffle(expected, left, groups, device), first, second));
        CHECK(same_pair(channel_unshuffle_split(head, tail, groups, device), first, second));
        calls += 6;
      }
    }
  }
  if (on_device) CHECK(cann_double::take_counts()["aclnnIndexSelect"] == calls);
}

TEST_CASE("the grouped shuffle takes a batch, and a view") {
  const Device device = GENERATE(false, true) ? open_double() : Device{};
  const cv::Mat view = random_tensor(CV_32F, 6, 3), expected = shuffled_by_transposing(view, 2);
  CHECK(difference(channel_shuffle(view, 2, device), expected) == 0);
  const std::vector batch{3, 1, 5};
  CHECK(difference(channel_shuffle(view.clone().reshape(6, batch), 2, device), expected.reshape(6, batch)) == 0);
}

TEST_CASE("the grouped shuffle refuses what it cannot do") {
  const cv::Mat six = random_tensor(CV_8U, 6, 1), most = random_tensor(CV_8U, CV_CN_MAX, 1);
  for (const int groups : {-1, 0, 4, 12}) CHECK_THROWS_AS(channel_shuffle(six, groups), UsageError);
  for (const int at : {0, 6}) CHECK_THROWS_AS(channel_unshuffle(six, at, 2), UsageError);
  CHECK_THROWS_AS(channel_shuffle(cv::Mat{}, 1), UsageError);
  CHECK_THROWS_AS(channel_shuffle(random_tensor(CV_16U, 6, 1), 2), UsageError);
  CHECK_THROWS_AS(channel_shuffle(six, random_tensor(CV_32F, 6, 1), 2), UsageError);
  CHECK_THROWS_AS(channel_shuffle(six, six.row(0), 2), UsageError);
  CHECK_THROWS_AS(channel_shuffle(six, most, 2), UsageError);

  const Device device = open_double("fail=aclnnIndexSelect times=9999");
  CHECK_THROWS_AS(channel_shuffle(six, 2, device), EnvironmentError);
}

}  // namespace
}  // namespace augmill::rig
