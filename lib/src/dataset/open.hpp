#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "augmill/input.hpp"
#include "augmill/recipe.hpp"
#include "dataset/dataset.hpp"
#include "storage/source.hpp"

namespace augmill {

struct OpenOptions {
  std::filesystem::path output;                           // Never searched. May be empty.
  ArrayLayout array_layout = ArrayLayout::channels_last;  // It decides which .npy files are images.
  bool requires_class_names = true;                       // An object whose class id has no name fails its image.

  // For `inspect`: an unexplained file is only listed among the problems, and a fault in a file that all images depend
  // on is an InputError.
  bool lists_problems = false;

  // For joining several datasets: the format that they are converted to, if any, and the recipe's `classes.rename`.
  std::string to;
  std::map<std::string, std::string> rename;
};

// The options for reading a dataset that a recipe is to run on.
OpenOptions open_options(const Recipe& recipe, const std::filesystem::path& output = {}, const std::string& to = {});

// The dataset that `input` describes; never an empty one. Throws UsageError.
Dataset open_dataset(const Input& input, const OpenOptions& options = {});

// The same from any source, whose root is INPUT or the folder that holds it.
Dataset open_dataset(const Input& input, std::unique_ptr<const Source> source, const OpenOptions& options = {});

}  // namespace augmill
