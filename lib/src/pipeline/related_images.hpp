#pragma once

#include <span>
#include <vector>

#include "image/near_duplicates.hpp"
#include "pipeline/scan.hpp"
#include "util/disjoint_sets.hpp"

// Which samples show the same thing. `split` keeps them together, and `inspect` reports them.

namespace augmill {

void join_equal_files(std::span<const SampleFacts> facts, DisjointSets& sets);

// Joins the images that were made from one source: Roboflow's copies, and augmill's own copies, tiles and mixtures.
// Names say nothing across joined datasets, as many have a 1.jpg, unless `trusts_names`.
void join_same_sources(const Dataset& dataset, std::span<const SampleFacts> facts, DisjointSets& sets,
                       bool trusts_names = false);

// Joins VIDEO_frame0001.jpg and VIDEO_frame0002.jpg, in a folder that has enough videos to be split by them.
void join_frames_of_videos(const Dataset& dataset, DisjointSets& sets);

// Returns the pairs that it joined.
std::vector<NearDuplicate> join_near_duplicates(std::span<const SampleFacts> facts, int jobs, DisjointSets& sets);

}  // namespace augmill
