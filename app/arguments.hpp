#pragma once

#include <CLI/App.hpp>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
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

// INPUT, and the flags that say what its labels are.
void add_input_arguments(CLI::App& command, Input& input);

// The command line as it was typed, with INPUT and its flags replaced by those of `input`. It can be pasted.
std::string command_with_input(std::span<const char* const> arguments, const CLI::App& command, const Input& input);

// Refuses an empty path, which is what an unset shell variable gives.
CLI::Option* add_path(CLI::App& command, const std::string& name, std::filesystem::path& path, const std::string& help);

void add_max_pixels(CLI::App& command, std::int64_t& max_pixels);
void add_device(CLI::App& command, std::string& name);

}  // namespace augmill::app
