#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "augmill/run.hpp"
#include "pipeline/scan.hpp"

// The rules of joining that need a scan of the images. dataset/join/ has the others.

namespace augmill {

// Whether the dataset is joined, and has both train images and held-out images.
bool may_leak_between_inputs(const Dataset& dataset);

// Each train image that shows a held-out image of another input, with that image, in order. It needs the facts' hashes
// and thumbnails.
std::vector<std::pair<std::size_t, std::size_t>> find_leaks_between_inputs(const Dataset& dataset,
                                                                           std::span<const SampleFacts> facts,
                                                                           int jobs);

// The rules without the keys "INPUT:CLASS", which the join has applied.
ClassRules rules_after_join(const Dataset& dataset, ClassRules rules);

// Which input has which class, after `rules`. `facts` may be empty if each input lists its classes.
Join describe_join(const Dataset& dataset, std::span<const SampleFacts> facts, const ClassRules& rules = {});

// Throws UsageError for classes that may be one but would stay apart, and for classes that may differ but would merge.
void check_joined_classes(const Dataset& dataset, const Join& joined, const ClassRules& rules);

}  // namespace augmill
