#pragma once

#include <span>

#include "dataset/dataset.hpp"

namespace augmill {

// Warnings about labels that are evidently there, but were not asked for.
std::vector<std::string> warn_of_unasked(const Input& input, std::span<const Sample> items);

}  // namespace augmill
