#pragma once

#include <span>
#include <string>
#include <vector>

#include "dataset/sample.hpp"
#include "pipeline/survey.hpp"

namespace augmill {

// Deals the samples to the splits, and returns warnings. Throws UsageError if `group` matches no path.
std::vector<std::string> split_samples(std::span<Sample> samples, std::span<const SurveyedSample> surveyed,
                                       const SplitRules& rules, std::uint64_t seed);

// "cat_jpg" of "train/cat_jpg.rf.0123abcd.jpg": what Roboflow's copies of one image share. Empty for other names.
std::string_view roboflow_source(std::string_view name);

}  // namespace augmill
