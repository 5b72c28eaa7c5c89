#pragma once

#include <CLI/App.hpp>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "augmill/recipe.hpp"
#include "augmill/run.hpp"

// Arguments that several commands share. What is passed to `add_...` must outlive the parsing.

namespace augmill::app {

struct RecipeArguments {
  std::string source;  // A file, "-" for stdin, or the name of a preset.
  std::vector<std::string> overrides;
  std::optional<std::string> seed, copies;  // As typed: the recipe's parser checks them.
  std::string augment;
  bool exact = false;

  // Throws UsageError.
  [[nodiscard]] Recipe load() const;

  // Those of --set, and then those that the other flags stand for.
  [[nodiscard]] std::vector<std::string> all_overrides() const;
};

// RECIPE, --set, --seed, --copies, --exact and --augment.
void add_recipe_arguments(CLI::App& command, RecipeArguments& arguments);

// --set alone.
void add_overrides(CLI::App& command, std::vector<std::string>& overrides, const std::string& example);

// --to.
CLI::Option* add_target_format(CLI::App& command, std::string& format);

// Has the option refuse other values. Returns the choices as words: "a, b or c".
std::string limit_to_choices(CLI::Option& option, const std::vector<std::string_view>& choices);

// Both refuse an empty path, which is what an unset shell variable gives. A check of CLI11 returns what is wrong.
std::string check_path(const std::string& text);
CLI::Option* add_path(CLI::App& command, const std::string& name, std::filesystem::path& path, const std::string& help);

void add_max_pixels(CLI::App& command, std::int64_t& max_pixels);
void add_device(CLI::App& command, std::string& name);

}  // namespace augmill::app
