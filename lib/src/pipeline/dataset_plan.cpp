#include "pipeline/dataset_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "annotation/transform.hpp"
#include "util/hash.hpp"

namespace augmill {

DatasetPlan::DatasetPlan(SampleReader reader, std::span<const SampleFacts> facts, std::vector<OutputRange> outputs,
                         InputTally tally, CacheLimits cache)
    : reader_(std::move(reader)),
      needs_(needs_of(reader_.recipe.pipeline.get())),
      outputs_(std::move(outputs)),
      tally_(std::move(tally)),
      cache_(reader_, std::move(cache)) {
  if (needs_.mixes()) partners_.emplace(reader_, needs_, facts, cache_);
}

bool DatasetPlan::counts_classes() const { return has_dataset_keys(recipe()); }

bool DatasetPlan::has_input(std::string_view name) const {
  return std::ranges::binary_search(tally_.names, hash_of(name));
}

std::shared_ptr<const LoadedSample> DatasetPlan::load(const OutputId& id) const {
  return cache_.load(id.sample, id.tile || mixes(samples()[id.sample]));
}

PlannedOutput DatasetPlan::plan(const OutputId& id, const std::shared_ptr<const LoadedSample>& loaded,
                                std::optional<bool> constant_borders) const {
  DatasetAccess access;
  std::vector<std::shared_ptr<const PartnerImage>> images;
  access.labels = [&] { return PartnerImage{loaded, id.tile}.annotations(); };
  access.forbids_repeats = [&] { return constant_borders ? *constant_borders : loaded->forbids_repeats(); };
  if (partners_) {
    images.push_back(std::make_shared<const PartnerImage>(loaded, id.tile));
    access.pick_partner = [&](const PartnerRequest& request) -> std::shared_ptr<const Partner> {
      if (auto partner = partners_->pick(id, request)) return images.emplace_back(std::move(partner));
      return request.pasteable == nullptr ? images.front() : nullptr;
    };
  }
  PlannedOutput output = plan_output(recipe(), id, loaded->sample().name, loaded->header().oriented(),
                                     reader_.max_pixels, std::move(access));
  if (!output.sampled.pastes.empty()) output.images = std::move(images);
  return output;
}

PlannedOutput DatasetPlan::plan(const OutputId& id, Shape input) const {
  const Sample& sample = samples()[id.sample];
  if (needs_.reads_labels()) return plan(id, cache_.load(id.sample));
  return plan_output(recipe(), id, sample.name, input, reader_.max_pixels,
                     {[&] { return PartnerImage{cache_.load(id.sample), id.tile}.annotations(); }});
}

Annotations DatasetPlan::annotate(const PlannedOutput& output, const Annotations& of_sample) const {
  Annotations annotations = annotate_output(recipe(), output, of_sample);
  if (weighs_classes()) annotations.weights = class_weights(of_sample, output.sampled);
  return annotations;
}

std::vector<std::string> DatasetPlan::warn_of_partners() const {
  constexpr std::size_t most_named = 10;
  std::vector<std::string> warnings;
  const auto failures = cache_.failures();
  for (const auto& [sample, cause] : failures)
    if (warnings.size() < most_named)
      warnings.push_back(fmt::format("{} cannot be mixed into other images, so others are used in its place: {}",
                                     samples()[sample].name, cause));
  if (failures.size() > most_named)
    warnings.push_back(fmt::format("{} more images cannot be mixed into others", failures.size() - most_named));
  return warnings;
}

}  // namespace augmill
