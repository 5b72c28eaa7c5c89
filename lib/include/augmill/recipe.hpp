#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "augmill/options.hpp"

namespace augmill {

struct Pipeline;

/// The shape assumed for a box that has no polygon.
enum class BoxRule : std::uint8_t { corners, ellipse };

struct LabelRules {
  double min_visibility = 0.1;  ///< The minimum fraction of an object's area that must remain.
  double min_size = 1;          ///< The minimum width and height of an object, in pixels.
  BoxRule box_rule = BoxRule::corners;
  /// The mask value for areas where the image has a constant fill. The default is the void or background value of the
  /// dataset's masks.
  std::optional<int> mask_fill{};
  double min_area = 0;  ///< The minimum area of a box, in pixels.
  /// Classes that swap when an image is mirrored. By default, they are names that differ only in left and right.
  std::optional<std::vector<std::array<std::string, 2>>> mirror_pairs{};
  bool instance_masks = false;  ///< Mask values are object numbers, so repeated or mixed-in objects get new ones.
  bool operator==(const LabelRules&) const = default;
};

/// The splits that `pipeline`, `copies` and `balance` apply to.
enum class Augment : std::uint8_t { train, all };

/// Classes are renamed first. Then only the classes in `keep` are kept, or the classes in `drop` are removed.
struct ClassRules {
  std::map<std::string, std::string> rename;
  std::vector<std::string> keep, drop;
};

struct SplitRules {
  double train = 0, val = 0, test = 0;  ///< Fractions of the images, which sum to 1.
  bool stratify = true;
  bool resplit = false;         ///< Accept an input that already has splits, and replace them.
  bool near_duplicates = true;  ///< Images that look the same stay together.
  std::string group;  ///< A regular expression. Images stay together if it captures the same text from their paths.
};

struct TileRules {
  int width = 0, height = 0, overlap = 0;
  double keep_empty = 1;  ///< The chance of keeping a tile without objects or mask pixels.
};

/// Either `per_class` or `repeat_threshold` is 0.
struct BalanceRules {
  static constexpr int as_largest = -1;
  int per_class = 0;  ///< The number of outputs for each class, or `as_largest`.
  bool undersample = false;
  double repeat_threshold = 0;
};

/// A validated recipe. It is cheap to copy, and safe to share between threads.
struct Recipe {
  std::uint64_t seed = 0;
  int copies = 1;
  bool exact = false;
  bool keep_original = false;
  ReadOptions input;
  WriteOptions output;
  LabelRules labels;
  std::shared_ptr<const Pipeline> pipeline;  ///< The steps, including `preprocess`. Null means no steps.

  Augment augment = Augment::train;
  bool require_class_names = true;  ///< An image fails if one of its class ids has no name.
  bool keep_unchanged = true;       ///< Copy the file byte for byte if no step changes its image.

  /// These apply to the dataset as a whole, in this order. `augment()` ignores them.
  std::vector<std::string> exclude;  ///< Images are left out if `inspect` reports one of these kinds for them.
  std::optional<ClassRules> classes;
  std::optional<SplitRules> split;
  std::optional<TileRules> tile;
  std::optional<BalanceRules> balance;
};

/// Reads a recipe from JSON. `origin` names it in messages. Each override is "/json/pointer=value", and is applied
/// before validation. Throws UsageError.
Recipe parse_recipe(std::string_view text, std::string_view origin = "recipe",
                    std::span<const std::string> overrides = {});

/// Reads a recipe from a file, as parse_recipe does.
Recipe load_recipe(const std::filesystem::path& file, std::span<const std::string> overrides = {});

/// Returns the recipe as JSON, with its defaults filled in.
std::string to_json(const Recipe& recipe);

/// Returns a warning for each step that never runs, has no visible effect, or fails on every image. Each warning starts
/// with the step's JSON pointer. The steps are checked by planning them for images of several shapes.
std::vector<std::string> recipe_warnings(const Recipe& recipe);

}  // namespace augmill
