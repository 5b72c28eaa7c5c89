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
  double min_visibility = 0.1;  ///< The least fraction of an object's area that must remain.
  double min_size = 1;          ///< The least width and height, in pixels.
  BoxRule box_rule = BoxRule::corners;
  int mask_fill = 0;                                       ///< What a mask holds where the image has a constant fill.
  double min_area = 0;                                     ///< The least area of a box, in pixels.
  std::vector<std::array<std::string, 2>> mirror_pairs{};  ///< Classes that swap under a mirror.
  bool instance_masks = false;  ///< Masks number objects, not classes, so those that are mixed in get new numbers.
  bool operator==(const LabelRules&) const = default;
};

/// The splits that `pipeline`, `copies` and `balance` reach. With `by_format`, the default of version 1, a data.yaml
/// and VOC hold `val` and `test` out, and other folders do not.
enum class Augment : std::uint8_t { train, all, by_format };

/// Classes are renamed first. Then those in `keep` stay, or those in `drop` go.
struct ClassRules {
  std::map<std::string, std::string> rename;
  std::vector<std::string> keep, drop;
};

struct SplitRules {
  double train = 0, val = 0, test = 0;  ///< Fractions of the images, which sum to 1.
  bool stratify = true;
  bool resplit = false;  ///< Allow input that has splits of its own.
  std::string group;     ///< A regular expression. Images whose paths give it the same capture stay together.
};

struct TileRules {
  int width = 0, height = 0, overlap = 0;
  double keep_empty = 1;  ///< The chance of keeping a tile without objects or mask pixels.
};

/// Either `per_class` or `repeat_threshold` is 0.
struct BalanceRules {
  static constexpr int as_largest = -1;
  int per_class = 0;  ///< Outputs for each class, or `as_largest`.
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
  std::shared_ptr<const Pipeline> pipeline;  ///< Null is an empty pipeline. It holds `preprocess` too.

  /// The parser sets the next four by the version, unless the recipe gives them.
  int version = 1;
  Augment augment = Augment::by_format;
  bool read_held_out = false;        ///< Otherwise the labels of a split that is not augmented are only copied.
  bool require_class_names = false;  ///< A class id without a name fails its image, and does not only warn.
  bool keep_unchanged = false;       ///< An output that no step changes has the bytes of its input.

  /// What becomes of the dataset as a whole, in this order. `augment()` ignores these.
  std::optional<ClassRules> classes;
  std::optional<SplitRules> split;
  std::optional<TileRules> tile;
  std::optional<BalanceRules> balance;
};

/// Reads a recipe from JSON. `origin` names it in messages. Each override is "/json/pointer=value", and is applied
/// before validation. Throws UsageError.
Recipe parse_recipe(std::string_view text, std::string_view origin = "recipe",
                    std::span<const std::string> overrides = {});

/// As parse_recipe, from a file.
Recipe load_recipe(const std::filesystem::path& file, std::span<const std::string> overrides = {});

/// An equivalent recipe with its defaults filled in.
std::string to_json(const Recipe& recipe);

/// A line for each step that never runs, does nothing visible, or fails every image. Each starts with the step's JSON
/// pointer. They are found by drawing the steps for images of several shapes.
std::vector<std::string> recipe_warnings(const Recipe& recipe);

}  // namespace augmill
