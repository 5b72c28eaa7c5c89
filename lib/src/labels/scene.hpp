#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "batch/dataset.hpp"
#include "labels/geometry/object.hpp"
#include "labels/geometry/route.hpp"

namespace augmill::labels {

// The frame of labels that do not say how large their picture is.
Frame frame_of(const Source& source, bool stored);

// The frame of labels that do, which settles it if the picture is turned. Nothing if the size fits neither way.
std::optional<Frame> frame_of(const Source& source, bool stored, Size declared);

// The objects of one output picture.
struct Followed {
  Size size;
  std::vector<Object> objects;
  LabelOutput report;  // Counts and warnings; the format adds its files.

  // For an object that the format leaves out after all.
  void drop(std::string_view reason);
};

// The objects of one input picture, whatever their format, and what was wrong with them.
class Scene {
 public:
  explicit Scene(const Frame& frame) : frame_(frame) {}

  [[nodiscard]] const Frame& frame() const { return frame_; }

  // Clips the object to the picture, or drops it if it has no area there. Returns whether it had to be clipped.
  bool add(Object object);

  void drop(std::string_view reason);
  void repair(std::string_view reason);
  void warn(std::string warning);

  // Throws InputError if keypoints are mirrored that have no flip index.
  [[nodiscard]] Followed follow(const Drawing& drawing, const LabelRules& rules) const;

 private:
  Frame frame_;
  std::vector<Object> objects_;
  LabelOutput report_{.objects = {{"read", 0}, {"written", 0}, {"dropped", 0}, {"repaired", 0}}};
};

// Whether the recipe is seen to mirror a picture in some dozens of draws.
bool may_mirror(const Recipe& recipe);

// Whether the table has `count` entries, and undoes itself.
bool is_flip_index(std::span<const int> table, std::size_t count);

}  // namespace augmill::labels
