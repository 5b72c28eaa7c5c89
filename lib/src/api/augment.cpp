#include "augmill/augment.hpp"

#include <opencv2/imgproc.hpp>
#include <string>

#include "augmill/error.hpp"
#include "cpu/stage_runner.hpp"
#include "plan/optimise.hpp"
#include "recipe/sample_plan.hpp"

namespace augmill {
namespace {

// Keeps its buffers from one image to the next.
class Augmenter {
 public:
  cv::Mat operator()(const Recipe& recipe, cv::Mat image, std::string_view name, int copy) {
    if (image.empty() || image.dims != 2 || (image.type() != CV_8UC1 && image.type() != CV_8UC3))
      throw UsageError{"augment takes an 8-bit image of 1 or 3 channels"};
    if (recipe.input.mode == ReadMode::gray && image.channels() == 3) cv::cvtColor(image, image, cv::COLOR_RGB2GRAY);
    const Shape shape{{image.cols, image.rows}, recipe.input.mode == ReadMode::rgb ? 3 : image.channels()};

    Plan plan = sample_plan(recipe, name, copy, shape).plan;
    if (!recipe.exact) plan = optimise(std::move(plan));
    const ImageView result = runner_.run(plan.stages, {to_pixels(image, input_), shape.channels}, stats_);
    return to_mat(result.pixels, result.channels);
  }

 private:
  PixelBuffer input_;
  StageRunner runner_;
  StageStats stats_;
};

}  // namespace

cv::Mat augment(const Recipe& recipe, const cv::Mat& image, std::string_view name, int copy) {
  return Augmenter{}(recipe, image, name, copy);
}

std::vector<cv::Mat> augment(const Recipe& recipe, std::span<const cv::Mat> images, int copy) {
  Augmenter augmenter;
  std::vector<cv::Mat> results;
  for (const cv::Mat& image : images) results.push_back(augmenter(recipe, image, std::to_string(results.size()), copy));
  return results;
}

}  // namespace augmill
