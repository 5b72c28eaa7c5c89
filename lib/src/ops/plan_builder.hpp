#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/partner.hpp"
#include "augmill/error.hpp"
#include "augmill/recipe.hpp"
#include "ops/operator.hpp"
#include "plan/random.hpp"
#include "plan/sampled_plan.hpp"

namespace augmill {

// A step does not fit an image. The message names the step, and `cause` does not.
struct StepError : InputError {
  StepError(const std::string& message, InputError reason) : InputError(message), cause(std::move(reason)) {}
  InputError cause;
};

// To six significant digits, so that the manifest shows in few digits the very value that was used.
double rounded(double value);

// Uniform from `low` to `high`, both included.
int pick_whole(RandomKey key, int low, int high);

// A value of the range, which is present.
double pick(RandomKey key, const Range& range);

// The numbers from 0 to `count` - 1 in a uniformly random order.
std::vector<int> pick_order(RandomKey key, int count);

struct PartnerRequest {
  RandomKey key;
  std::span<const Paste> taken;          // Their partners are taken again only if there are no others.
  const Pasteable* pasteable = nullptr;  // What it must have.
};

// What steps may know besides the shape of their image. Without these, an image has no labels, and blank partners.
struct DatasetAccess {
  std::function<Annotations()> labels;
  // Null only if no image has what is asked for.
  std::function<std::shared_ptr<const Partner>(const PartnerRequest&)> pick_partner;
  // Whether a border that repeats the image would show objects that have no labels there. It is asked only for such a
  // border, which then becomes constant.
  std::function<bool()> forbids_repeats;
  // What a step's `epochs` are compared with. A Loader gives it, and otherwise sample_plan takes the copy.
  std::optional<int> epoch;
};

// A SampledPlan in the making: what an operator draws its values from, and adds its stages to.
class PlanBuilder {
 public:
  PlanBuilder(RandomKey key, Shape input, std::int64_t max_pixels, DatasetAccess access = {},
              const Recipe* recipe = nullptr);

  // Crops the tile, if there is one, and runs the recipe's `preprocess`.
  void preprocess(const std::optional<Rect>& tile);

  // Lowers the step if its chance comes up, and its epochs and classes fit; `lower` does so in any case.
  void run(const Step& step);
  void lower(const Step& step);
  SampledPlan finish() && { return std::move(sampled_); }

  // The image as the stages so far leave it.
  [[nodiscard]] Size size() const { return shape_.size; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] bool gray() const { return shape_.channels == 1; }

  // Its objects, or the areas of its mask.
  [[nodiscard]] std::vector<Object> objects() const;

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

  void count_missed_crop() { ++sampled_.missed_crops; }

  // Begins the plan of the current step's partner of this number: `preprocess`, and then `steps`. The caller gives it
  // its size, and pastes it. Nothing only if `pasteable` is given, and no image has that.
  [[nodiscard]] std::optional<PlanBuilder> partner(int number, const std::vector<Step>& steps,
                                                   const Pasteable* pasteable = nullptr) const;
  // Of `how`, it takes all but the partner and its plan.
  void paste(PlanBuilder partner, Paste how);

  // Unless the image is RGB, a colour becomes its gray level.
  [[nodiscard]] Color to_image_color(Color color) const;

  // Rounds half up, to 1 at least. Fails the step if an image may not be so large.
  [[nodiscard]] Size checked_size(double width, double height) const;

  // Fails the step unless the image is gray or RGB, of any depth.
  void require_gray_or_rgb() const;

  // Throws an InputError that names the step.
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  [[nodiscard]] Annotations annotations() const;
  [[nodiscard]] bool fits_classes(const StepOptions& options) const;

  RandomKey key_;
  Shape shape_;
  std::int64_t max_pixels_;
  DatasetAccess access_;
  const Recipe* recipe_;
  std::shared_ptr<const Partner> source_;  // Null unless this is the plan of a partner.
  const Step* step_ = nullptr;
  SampledPlan sampled_;
};

}  // namespace augmill
