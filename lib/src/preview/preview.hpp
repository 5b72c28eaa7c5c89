#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "augmill/run.hpp"
#include "codec/codec.hpp"
#include "recipe/sample_plan.hpp"

namespace augmill::preview {

inline constexpr int default_tile_size = 224, most_copies = 32;

struct Options {
  std::filesystem::path file;       // Its extension picks the format.
  std::vector<std::string> images;  // Relative to the input. If there are none, `rows` are picked.
  int rows = 5;
  int copies = 4;
  std::optional<int> steps_of_copy;  // Show the first image step by step instead.
  int tile_size = default_tile_size;
  Device device;
  std::int64_t max_pixels = default_max_pixels;
};

struct Sheet {
  Bytes file;  // Empty if every image failed.
  std::vector<Failure> failures;
  std::set<std::string> warnings;
};

// Makes a contact sheet, but does not write it. Throws UsageError.
Sheet make_sheet(const Recipe& recipe, const Input& input, const Options& options);

// One image after each step of a sampled, without labels, in the format of `options.file`. Throws InputError.
Bytes make_steps_sheet(const EncodedImage& source, std::string_view name, const SampledPlan& sampled, bool exact,
                       const Options& options);

}  // namespace augmill::preview
