#pragma once

#include <set>
#include <vector>

#include "annotation/annotations.hpp"
#include "augmill/recipe.hpp"

namespace augmill {

// What a mask shows, taken as objects.

// The objects of an image; or, where it has only masks, each connected area of the first.
std::vector<Object> objects_or_areas(const Annotations& annotations);

// Whether its values seem to number objects, not to name classes: they count up, and each is one area.
bool looks_like_instances(const Mask& mask);

// What the mask holds where its image has a constant fill.
MaskValue fill_value(const MaskLayer& layer, const LabelRules& rules);

// Whether the mask is known to number objects.
bool numbers_objects(const MaskLayer& layer, const LabelRules& rules);

// Whether nothing says if the mask numbers objects, and it looks as if it did.
bool may_number_objects(const MaskLayer& layer, const Annotations& annotations, const LabelRules& rules);

// Whether a border that repeats the image would give it wrong labels: objects there get none, and in a mask that may
// or may not number objects, neither the old number nor a new one is sure to be right.
bool forbids_repeats(const Annotations& annotations, const LabelRules& rules);

// The numbers that no object of a mask has, in rising order.
class UnusedNumbers {
 public:
  UnusedNumbers(const Mask& mask, MaskValue fill);

  // False for the background, the fill, and the void of a palette.
  [[nodiscard]] bool is_object(int value) const { return value != 0 && value != fill_ && value != void_; }
  int next();

 private:
  int fill_, void_, last_ = 0;
  std::set<int> used_;
};

// For a mask that numbers objects, at the end of `chain`: gives a new number to each area that only a border shows.
void renumber_repeats(Mask& mask, const TransformChain& chain, MaskValue fill);

}  // namespace augmill
