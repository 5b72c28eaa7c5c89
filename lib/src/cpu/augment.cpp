#include "augmill/augment.hpp"

#include <opencv2/imgproc.hpp>
#include <string>

#include "augmill/error.hpp"
#include "cpu/stage_runner.hpp"
#include "plan/optimise.hpp"
#include "recipe/draw.hpp"

namespace augmill {
namespace {

// Keeps its buffers from one picture to the next.
class Augmenter {
 public:
  cv::Mat operator()(const Recipe& recipe, cv::Mat picture, std::string_view name, int copy) {
    if (picture.empty() || picture.dims != 2 || (picture.type() != CV_8UC1 && picture.type() != CV_8UC3))
      throw UsageError{"augment takes an 8-bit picture of 1 or 3 channels"};
    if (recipe.input.mode == ReadMode::gray && picture.channels() == 3)
      cv::cvtColor(picture, picture, cv::COLOR_RGB2GRAY);
    const Shape shape{{picture.cols, picture.rows}, recipe.input.mode == ReadMode::rgb ? 3 : picture.channels()};

    Plan plan = draw(recipe, name, copy, shape).plan;
    if (!recipe.exact) plan = optimise(std::move(plan));
    const Picture result = runner_.run(plan.stages, {to_pixels(picture, input_), shape.channels}, tally_);
    return to_mat(result.pixels, result.channels);
  }

 private:
  PixelBuffer input_;
  StageRunner runner_;
  Tally tally_;
};

}  // namespace

cv::Mat augment(const Recipe& recipe, const cv::Mat& picture, std::string_view name, int copy) {
  return Augmenter{}(recipe, picture, name, copy);
}

std::vector<cv::Mat> augment(const Recipe& recipe, std::span<const cv::Mat> pictures, int copy) {
  Augmenter augmenter;
  std::vector<cv::Mat> results;
  for (const cv::Mat& picture : pictures)
    results.push_back(augmenter(recipe, picture, std::to_string(results.size()), copy));
  return results;
}

}  // namespace augmill
