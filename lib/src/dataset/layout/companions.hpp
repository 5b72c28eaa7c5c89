#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/layout/layouts.hpp"
#include "dataset/layout/twins.hpp"
#include "dataset/reading.hpp"

namespace augmill {

class LabelFiles;

// The masks of one layer, or the images of one pair, that one layout finds.
struct CompanionSet {
  Pairing pairing;
  std::string_view layer;  // Empty for a pair.
  ImagePair pair{};
  bool is_sparse = false;  // An image may lack the file.
  bool is_given = false;   // A flag says where the files are.
  bool is_from_folder = false;

  [[nodiscard]] std::string_view name() const { return layer.empty() ? pair.name : layer; }
};

// Finds the image files that are no samples, but go with one: masks, and pairs such as targets and depth maps.
class Companions {
 public:
  // Claims those that a flag or a known layout names. Throws UsageError.
  explicit Companions(Reading& reading);

  // Claims those whose names pair off with other images. An image that has a label file of its own is a sample.
  void infer(const LabelFiles& labels);

  // Gives each sample its masks and pairs, and their places in OUTPUT. A missing one fails its image when it is read.
  void attach();

  [[nodiscard]] std::span<const CompanionSet> sets() const { return sets_; }
  [[nodiscard]] bool has_masks() const;

  // Masks that each hold one object or one class, so that an image has several.
  [[nodiscard]] const std::optional<Pairing>& object_masks() const { return object_masks_; }

  // Twins that may be separate images.
  [[nodiscard]] std::span<const Twins> doubts() const { return doubts_; }

 private:
  [[nodiscard]] std::vector<File> candidates(bool for_flag = false) const;
  void take_given(std::string_view flag, const std::filesystem::path& place, const CompanionSet& kind);
  void take_known();
  void take_twins(Twins twins, const LabelFiles& labels);
  void add(CompanionSet set);
  void add_second_masks(const CompanionSet& first, CompanionSet second);

  Reading& reading_;
  std::vector<CompanionSet> sets_;
  std::optional<Pairing> object_masks_;
  std::vector<Twins> doubts_;
};

}  // namespace augmill
