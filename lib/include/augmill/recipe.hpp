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
  /// What a mask holds where the image has a constant fill. By default, the void or the background of the dataset's
  /// masks.
  std::optional<int> mask_fill{};
  double min_area = 0;  ///< The least area of a box, in pixels.
  /// Classes that swap under a mirror. By default, those whose names differ only in the words left and right.
  std::optional<std::vector<std::array<std::string, 2>>> mirror_pairs{};
  bool instance_masks = false;  ///< Masks number objects, not classes, so repeats and partners get new numbers.
  bool operator==(const LabelRules&) const = default;
};

/// The splits that `pipeline`, `copies` and `balance` apply to.
enum class Augment : std::uint8_t { train, all };

/// Classes are renamed first. Then those in `keep` stay, or those in `drop` go.
struct ClassRules {
  std::map<std::string, std::string> rename;
  std::vector<std::string> keep, drop;
};

struct SplitRules {
  double train = 0, val = 0, test = 0;  ///< Fractions of the images, which sum to 1.
  bool stratify = true;
  bool resplit = false;         ///< Allow input that has splits of its own.
  bool near_duplicates = true;  ///< Images that look the same stay together.
  std::string group;            ///< A regular expression. Images whose paths give it the same capture stay together.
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

  Augment augment = Augment::train;
  bool require_class_names = true;  ///< An image fails if one of its class ids has no name.
  bool keep_unchanged = true;       ///< An output that no step changes has the bytes of its input.

  /// What becomes of the dataset as a whole, in this order. `augment()` ignores these.
  std::vector<std::string> exclude;  ///< Kinds of what `inspect` finds. The images of these kinds are left out.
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
