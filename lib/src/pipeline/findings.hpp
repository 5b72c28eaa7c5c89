#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pipeline/scan.hpp"

// What is wrong with the images of a dataset. `inspect` reports it, and the recipe key `exclude` acts on it.

namespace augmill {

struct Finding {
  DiagnosticKind kind = DiagnosticKind::other;
  std::size_t sample = 0;
  std::string message;
  std::optional<std::size_t> other;  // The second sample, if it is about two.
  bool is_note = false;              // It may be intentional.
};

// The facts are those of a scan with `problems`.
std::vector<Finding> find_image_problems(const Dataset& dataset, std::span<const SampleFacts> facts, int jobs);

// For each sample, the kind among `kinds` that it is excluded for, if any.
std::vector<std::optional<DiagnosticKind>> choose_exclusions(const Dataset& dataset, std::span<const SampleFacts> facts,
                                                             std::span<const std::string> kinds, int jobs);

}  // namespace augmill
