#include "ops/plan_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>
#include <utility>

#include "annotation/mask_areas.hpp"
#include "annotation/transform.hpp"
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

PlanBuilder::PlanBuilder(RandomKey key, Shape input, std::int64_t max_pixels, DatasetAccess access,
                         const Recipe* recipe)
    : key_(key),
      shape_(input),
      max_pixels_(max_pixels),
      access_(std::move(access)),
      recipe_(recipe),
      sampled_{.plan = {.input = input}} {
  constexpr std::size_t usual_steps = 8;
  sampled_.plan.stages.reserve(usual_steps);
  sampled_.steps.reserve(usual_steps);
}

void PlanBuilder::preprocess(const std::optional<Rect>& tile) {
  if (tile && bounding(*tile, whole(size())) != whole(size()))
    throw InputError{"the image has become smaller since its tiles were planned"};
  if (tile) add(Crop{*tile});
  if (recipe_ != nullptr && recipe_->pipeline)
    for (const Step& step : recipe_->pipeline->preprocess) run(step);
}

void PlanBuilder::run(const Step& step) {
  const Range& epochs = step.options.epochs;
  if (epochs && access_.epoch && (*access_.epoch < epochs.low || *access_.epoch > epochs.high)) return;
  if (key_.with(step.salt).with("p").uniform() < step.options.p && fits_classes(step.options)) lower(step);
}

void PlanBuilder::lower(const Step& step) {
  const Step* const parent = std::exchange(step_, &step);
  const bool leaf = step.op->children() == nullptr;
  if (leaf)
    sampled_.steps.push_back({.op = step.name, .id = step.id, .stages_end = std::numeric_limits<std::size_t>::max()});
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
  const bool is_in_range = recipe_ != nullptr && recipe_->input.intensities == IntensityRange::image;
  if (shape_.is_deep() && !can_run(stage, is_in_range ? Shape{shape_.size, shape_.channels} : shape_)) {
    require_gray_or_rgb();
    fail(
        fmt::format("the step works only on 8-bit samples, but the image is {}; set input.window to convert it to 8 "
                    "bits, or input.intensities to \"image\" to run the step at the image's own depth",
                    describe_samples(shape_)));
  }
  if (Border* border = repeating_border(stage, size());
      border != nullptr && access_.forbids_repeats && access_.forbids_repeats()) {
    border->mode = FillMode::constant;
    ++sampled_.constant_borders;
  }
  shape_ = shape_after(stage, shape_);
  sampled_.plan.stages.push_back(std::move(stage));
}

void PlanBuilder::recolor(const ColorMap& map) { add(Recolor{{map}}); }

Annotations PlanBuilder::annotations() const {
  if (!access_.labels) return {};
  Annotations labels = access_.labels();
  if (!labels.counts.empty()) labels.masks.clear();  // The objects tell, and are quicker to move.
  LabelRules rules = recipe_ != nullptr ? recipe_->labels : LabelRules{};
  rules.min_size = rules.min_area = 0;
  Annotations moved = transform(std::move(labels), sampled_, rules);
  moved.counts.erase("crops_missed");
  moved.counts.erase("constant_borders");
  return moved;
}

std::vector<Object> PlanBuilder::objects() const { return objects_or_areas(annotations()); }

bool PlanBuilder::fits_classes(const StepOptions& options) const {
  if (options.if_class.empty() && options.unless_class.empty()) return true;
  const Annotations now = annotations();
  std::set<std::string> present;
  for (const CategoryRef& category : now.classes) present.insert(category->name);
  for (const Object& object : objects_or_areas(now)) present.insert(object.category->name);
  const auto is_present = [&](const std::string& name) { return present.contains(name); };
  return (options.if_class.empty() || std::ranges::any_of(options.if_class, is_present)) &&
         std::ranges::none_of(options.unless_class, is_present);
}

std::optional<PlanBuilder> PlanBuilder::partner(int number, const std::vector<Step>& steps,
                                                const Pasteable* pasteable) const {
  const RandomKey own = key("partner").with(number);
  const auto taken = std::ranges::equal_range(sampled_.pastes, sampled_.steps.size() - 1, {}, &Paste::step);
  const auto source = access_.pick_partner ? access_.pick_partner({own, {taken.begin(), taken.end()}, pasteable})
                                           : std::make_shared<const Partner>("", sampled_.plan.input);
  if (!source) return std::nullopt;
  DatasetAccess access = access_;
  access.labels = [source] { return source->annotations(); };
  PlanBuilder builder{own, source->shape(), max_pixels_, std::move(access), recipe_};
  builder.source_ = source;
  try {
    builder.preprocess(source->tile());
    for (const Step& step : steps) builder.run(step);
  } catch (const InputError& error) {
    fail(fmt::format("the image to mix in, {}, cannot be used: {}", source->name(), error.what()));
  }
  builder.step_ = step_;  // What follows is this step's doing.
  return builder;
}

void PlanBuilder::paste(PlanBuilder partner, Paste how) {
  constexpr ChannelMix to_rgb{{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, 3};
  if (gray() && partner.shape_.channels == 3) recolor(to_rgb);
  if (partner.gray() && shape_.channels == 3) partner.recolor(to_rgb);
  if (const Shape& other = partner.shape_;
      other != Shape{how.place.size(), shape_.channels, shape_.type, shape_.alpha, other.nodata})
    fail(fmt::format("the image is {}, but the image to mix in, {}, is {}", describe_samples(shape_),
                     partner.source_->name(), describe_samples(other)));
  how.partner = partner.source_;
  sampled_.constant_borders += partner.sampled_.constant_borders;
  how.sampled = std::make_shared<const SampledPlan>(std::move(partner).finish());
  how.stage = sampled_.plan.stages.size();
  how.step = sampled_.steps.size() - 1;
  sampled_.pastes.push_back(std::move(how));
}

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
    fail(fmt::format(
        "the image would be {:.0f}x{:.0f}x{}, more than the limit of {} pixels, where four channels count as one pixel",
        width, height, shape_.planes(), max_pixels_));
  if (std::max(width, height) > max_side)
    fail(fmt::format("the image would be {:.0f}x{:.0f}, but a side may be at most {:.0f} pixels", width, height,
                     max_side));
  return {static_cast<int>(width), static_cast<int>(height)};
}

void PlanBuilder::require_gray_or_rgb() const {
  if (shape_.channels != 1 && shape_.channels != 3)
    fail(fmt::format("the step works only on gray and RGB images, but the image has {}", describe_samples(shape_)));
}

void PlanBuilder::fail(const std::string& cause) const {
  throw StepError{fmt::format("{} at {}: {}", step_->name, step_->pointer, cause), InputError{cause}};
}

}  // namespace augmill
