#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/object.hpp"
#include "annotation/transform_chain.hpp"
#include "batch/dataset.hpp"

namespace augmill::labels {

// The frame of labels that do not say how large their image is.
Frame frame_of(const EncodedImage& source, bool stored);

// The frame of labels that do, which settles it if the image is turned. Nothing if the size fits neither way.
std::optional<Frame> frame_of(const EncodedImage& source, bool stored, Size declared);

// The objects of one output image.
struct Followed {
  Size size;
  std::vector<Object> objects;
  LabelOutput report;  // Counts and warnings; the format adds its files.

  // For an object that the format leaves out after all.
  void drop(std::string_view reason);
};

// The objects of one input image, whatever their format, and what was wrong with them.
class Scene {
 public:
  explicit Scene(const Frame& frame) : frame_(frame) {}

  [[nodiscard]] const Frame& frame() const { return frame_; }

  // Clips the object to the image, or drops it if it has no area there. Returns whether it had to be clipped.
  bool add(Object object);

  void drop(std::string_view reason);
  void repair(std::string_view reason);
  void warn(std::string warning);

  // Throws InputError if keypoints are mirrored that have no flip index.
  [[nodiscard]] Followed follow(const SampledPlan& sampled, const LabelRules& rules) const;

 private:
  Frame frame_;
  std::vector<Object> objects_;
  LabelOutput report_{.objects = {{"read", 0}, {"written", 0}, {"dropped", 0}, {"repaired", 0}}};
};

// Whether the recipe is seen to mirror an image in some dozens of draws.
bool may_mirror(const Recipe& recipe);

// Whether the table has `count` entries, and undoes itself.
bool is_flip_index(std::span<const int> table, std::size_t count);

}  // namespace augmill::labels
