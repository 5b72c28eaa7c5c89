#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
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
  int mask_fill = 0;  ///< What a mask holds where the image has a constant fill.
  bool operator==(const LabelRules&) const = default;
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
  std::shared_ptr<const Pipeline> pipeline;  ///< Null is an empty pipeline.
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
