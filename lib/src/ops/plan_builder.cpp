#include "ops/plan_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

#include "augmill/error.hpp"
#include "plan/samples.hpp"

namespace augmill {

double rounded(double value) {
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::scientific, 5).ptr;
  std::from_chars(text.data(), end, value);
  return value;
}

int pick_whole(RandomKey key, int low, int high) { return low + static_cast<int>(key.uniform() * (1.0 + high - low)); }

double pick(RandomKey key, const Range& range) {
  if (range.stride > 0)
    return range.low + range.stride * pick_whole(key, 0, static_cast<int>(range.high - range.low) / range.stride);
  return std::clamp(rounded(range.low + key.uniform() * (range.high - range.low)), range.low, range.high);
}

std::vector<int> pick_order(RandomKey key, int count) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (int last = count - 1; last > 0; --last) std::swap(order[last], order[pick_whole(key.with(last), 0, last)]);
  return order;
}

PlanBuilder::PlanBuilder(RandomKey key, Shape input, std::int64_t max_pixels)
    : key_(key), shape_(input), max_pixels_(max_pixels), sampled_{.plan = {.input = input}} {
  constexpr std::size_t usual_steps = 8;
  sampled_.plan.stages.reserve(usual_steps);
  sampled_.steps.reserve(usual_steps);
}

void PlanBuilder::run(const Step& step) {
  if (key_.with(step.salt).with("p").uniform() < step.options.p) lower(step);
}

void PlanBuilder::lower(const Step& step) {
  const Step* const parent = std::exchange(step_, &step);
  const bool leaf = step.op->children() == nullptr;
  if (leaf) sampled_.steps.push_back({.op = step.name, .id = step.id});
  step.op->lower(*this);
  if (leaf) sampled_.steps.back().stages_end = sampled_.plan.stages.size();
  step_ = parent;
}

double PlanBuilder::draw(const Range& range) {
  if (range.low == range.high) return range.low;
  const double value = pick(key(range.name), range);
  record(range.name, range.stride > 0 ? SampledValue{static_cast<std::int64_t>(value)} : SampledValue{value});
  return value;
}

Point PlanBuilder::draw_axes(const Range& both, const Range& x, const Range& y) {
  if (!both) return {draw(x), draw(y)};
  const double value = draw(both);
  return {value, value};
}

int PlanBuilder::draw_offset(std::string_view name, int most) {
  const int offset = pick_whole(key(name), 0, most);
  record(name, std::int64_t{offset});
  return offset;
}

void PlanBuilder::record(std::string_view name, SampledValue value) {
  sampled_.steps.back().values.emplace_back(name, std::move(value));
}

void PlanBuilder::add(Stage stage) {
  if (shape_.is_deep() && !can_run(stage, shape_)) {
    require_gray_or_rgb();
    fail(fmt::format("works only on 8-bit samples, and the image is {}; input.window makes it 8-bit",
                     describe_samples(shape_)));
  }
  shape_ = shape_after(stage, shape_);
  sampled_.plan.stages.push_back(std::move(stage));
}

void PlanBuilder::recolor(const ColorMap& map) { add(Recolor{{map}}); }

Color PlanBuilder::to_image_color(Color color) const {
  if (shape_.channels == 3) return color;
  const double intensity = gray_weights[0] * color[0] + gray_weights[1] * color[1] + gray_weights[2] * color[2];
  color.fill(static_cast<std::uint8_t>(std::lround(intensity)));
  return color;
}

Size PlanBuilder::checked_size(double width, double height) const {
  constexpr double max_side = 1 << 24;  // Whatever max_pixels allows, so that a row's bytes fit an int.
  width = std::max(1.0, std::floor(width + 0.5));
  height = std::max(1.0, std::floor(height + 0.5));
  if (width * height > static_cast<double>(max_pixels_))
    fail(fmt::format("the image would be {:.0f}x{:.0f}, more than the limit of {} pixels", width, height, max_pixels_));
  if (width * height * pixel_weight(shape_) > static_cast<double>(max_pixels_))
    fail(fmt::format("the image would be {:.0f}x{:.0f}x{}, more than the limit of {} pixels of four samples", width,
                     height, shape_.planes(), max_pixels_));
  if (std::max(width, height) > max_side)
    fail(fmt::format("the image would be {:.0f}x{:.0f}, and a side may be {:.0f} at most", width, height, max_side));
  return {static_cast<int>(width), static_cast<int>(height)};
}

void PlanBuilder::require_gray_or_rgb() const {
  if (shape_.channels != 1 && shape_.channels != 3)
    fail(fmt::format("works only on gray and RGB images, and this one has {}", describe_samples(shape_)));
}

void PlanBuilder::fail(const std::string& cause) const {
  throw InputError{fmt::format("{} at {}: {}", step_->name, step_->pointer, cause)};
}

}  // namespace augmill
