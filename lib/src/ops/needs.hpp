#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ops/operator.hpp"

namespace augmill {

// What all the steps of a recipe need of a dataset.
struct PipelineNeeds {
  std::int64_t partners = 0;  // For one output, at most. Past `max_partners`, it is only some larger number.
  std::string mixing_step, keeping_step;           // The pointer of a step that mixes, and of one that keeps objects.
  std::map<std::string, std::string> class_names;  // Each with the pointer of a step that has it.
  std::map<Pasteable, std::string> pasted;         // Likewise.

  [[nodiscard]] bool mixes() const { return !mixing_step.empty(); }
  // Whether labels can change the pixels.
  [[nodiscard]] bool reads_labels() const { return mixes() || !keeping_step.empty() || !class_names.empty(); }
};

inline constexpr int max_partners = 1000;

// `pipeline` may be null.
PipelineNeeds needs_of(const Pipeline* pipeline);

}  // namespace augmill
