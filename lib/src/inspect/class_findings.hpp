#pragma once

#include <span>
#include <vector>

#include "pipeline/findings.hpp"

namespace augmill {

// Class names that look alike, and classes that a split lacks. Each finding's sample is an image of the class.
std::vector<Finding> find_class_problems(const Dataset& dataset, std::span<const SampleFacts> facts);

}  // namespace augmill
