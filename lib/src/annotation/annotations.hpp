#pragma once

#include <any>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/mask_legend.hpp"
#include "annotation/object.hpp"
#include "annotation/object_index.hpp"
#include "annotation/transform_chain.hpp"
#include "augmill/diagnostic.hpp"

namespace augmill {

// Objects by what became of them: "read", "dropped", "dropped_too_small" and so on. The manifest stores these names.
using ObjectCounts = std::map<std::string, std::int64_t>;

// One mask of an image. Copies share its samples.
struct MaskLayer {
  std::string name;  // For messages.
  Frame frame;
  std::shared_ptr<const Mask> mask;
  std::shared_ptr<const Bytes> png;  // The file that it was read from, for as long as that still holds it.
  MaskValue fill = 0;                // For borders, unless the recipe has a mask_fill.
  bool numbers_objects = false;      // Its values are known to number objects, and not to stand for classes.
};

using ClassWeights = std::map<std::string, double>;

// A field or a column that holds coordinates which augmill cannot move, and a place where it occurs.
struct UnmovableField {
  std::string name, file;
  int line = 0;

  [[nodiscard]] Diagnostic refusal() const;
};

// What takes the place of a class, or of a mask's value, under a mirror.
struct MirrorPairs {
  std::map<std::string, CategoryRef> categories;
  std::map<MaskValue, MaskValue> mask_values;
  std::vector<std::string> unknown_in_masks;  // A pair whose values in the masks nothing names, if there is one.
  bool are_inferred = false;                  // From the names of the classes, as the recipe lists no pairs.
};

// All the labels of one image, whatever their format, and what has become of them since they were read.
struct Annotations {
  Frame frame;
  double scale = 1;  // How many pixels one of the input has become along any line; 0 if that varies.
  bool is_mirrored = false;
  std::vector<Object> objects;
  std::shared_ptr<const ObjectIndex> index;  // Of those as they were read, if the image is to be tiled.
  std::vector<MaskLayer> masks;
  std::vector<CategoryRef> classes;  // Of the whole image.
  ClassWeights weights;              // Of an image that is, or was, mixed from images that have such classes.
  std::string caption;               // Empty if the image has none.
  std::size_t other_records = 0;     // Those about the whole image that are no class, such as captions.
  std::any native;                   // The format's own record of the image.
  std::uint64_t hash = 0;            // Of the text that they were read from, and the settings that it was read with.

  ObjectCounts counts;  // Empty where the format has no objects.
  std::vector<std::string> warnings;
  std::set<std::string> unnamed_classes;         // A message for each class id that the dataset does not name.
  std::vector<std::string> warnings_if_moved;    // Of other lists of numbers, which are kept as they are.
  std::vector<UnmovableField> unmovable_fields;  // With any of these, an output whose pixels move fails.

  // The same for all the images of a dataset. Any may be null.
  std::shared_ptr<const MirrorPairs> mirror_pairs;
  std::shared_ptr<const MaskLegend> legend;

  // For a format that has objects, even if this image has none.
  static Annotations of_objects(const Frame& frame);

  // Counts the object as read, and clips it to the image, or drops it if it has no area there.
  void add(Object object);

  // Each only counts. `drop` is for an object that was added, and `lose` for what a format cannot hold of one.
  void drop(std::string_view reason);
  void repair(std::string_view reason);
  void lose(std::string_view what);

  // Keeps one of each.
  void warn(std::string warning);
};

}  // namespace augmill
