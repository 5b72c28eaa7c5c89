#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ops/operator.hpp"
#include "plan/random.hpp"
#include "plan/sampled_plan.hpp"

namespace augmill {

// To six significant digits, so that the manifest shows in few digits the very value that was used.
double rounded(double value);

// Uniform from `low` to `high`, both included.
int pick_whole(RandomKey key, int low, int high);

// A value of the range, which is present.
double pick(RandomKey key, const Range& range);

// The numbers from 0 to `count` - 1 in a uniformly random order.
std::vector<int> pick_order(RandomKey key, int count);

// A SampledPlan in the making: what an operator draws its values from, and adds its stages to.
class PlanBuilder {
 public:
  PlanBuilder(RandomKey key, Shape input, std::int64_t max_pixels);

  // Lowers the step if its chance comes up; `lower` does so in any case.
  void run(const Step& step);
  void lower(const Step& step);
  SampledPlan finish() && { return std::move(sampled_); }

  // The image as the stages so far leave it.
  [[nodiscard]] Size size() const { return shape_.size; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] bool gray() const { return shape_.channels == 1; }

  // The source of whatever the current step calls `name`.
  [[nodiscard]] RandomKey key(std::string_view name) const { return key_.with(step_->salt).with(name); }

  // Each draws by the range's key, and records the value for the manifest.
  double draw(const Range& range);
  int draw_whole(const Range& range) { return static_cast<int>(draw(range)); }
  // One value for both axes if `both` is present.
  Point draw_axes(const Range& both, const Range& x, const Range& y);
  // From 0 to `most`.
  int draw_offset(std::string_view name, int most);
  // `name` outlives the SampledPlan.
  void record(std::string_view name, SampledValue value);

  // Fails the step if the stage cannot run on the image's samples.
  void add(Stage stage);
  void recolor(const ColorMap& map);

  // Unless the image is RGB, a colour becomes its gray level.
  [[nodiscard]] Color to_image_color(Color color) const;

  // Rounds half up, to 1 at least. Fails the step if an image may not be so large.
  [[nodiscard]] Size checked_size(double width, double height) const;

  // Fails the step unless the image is gray or RGB, of any depth.
  void require_gray_or_rgb() const;

  // Throws an InputError that names the step.
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  RandomKey key_;
  Shape shape_;
  std::int64_t max_pixels_;
  const Step* step_ = nullptr;
  SampledPlan sampled_;
};

}  // namespace augmill
