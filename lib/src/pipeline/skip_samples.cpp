#include "pipeline/skip_samples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/formats.hpp"
#include "pipeline/findings.hpp"
#include "pipeline/joined_inputs.hpp"
#include "storage/shards.hpp"

namespace augmill {

void skip_samples(std::vector<Sample>& samples, std::vector<SampleFacts>& facts, const char* reason, Shard shard,
                  Summary& expected, const std::function<bool(std::size_t)>& skips) {
  std::size_t kept = 0;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    if (skips(index)) {
      if (is_in_shard(samples[index].name, shard)) ++expected.left_out[reason];
      continue;
    }
    std::swap(samples[kept], samples[index]);
    if (!facts.empty()) std::swap(facts[kept], facts[index]);
    ++kept;
  }
  samples.resize(kept);
  facts.resize(std::min(kept, facts.size()));
}

void skip_excluded(const Recipe& recipe, Dataset& dataset, std::vector<SampleFacts>& facts, const PlanOptions& options,
                   Summary& expected) {
  const auto excluded = choose_exclusions(dataset, facts, recipe.exclude, options.jobs);
  const auto splits = splits_in(dataset.samples);
  for (std::size_t index = 0; index < excluded.size(); ++index)
    if (const auto kind = excluded[index]; kind && is_in_shard(dataset.samples[index].name, options.shard))
      ++expected.left_out[std::string{name_of(*kind)}];
  Summary uncounted;
  skip_samples(dataset.samples, facts, "", options.shard, uncounted,
               [&](std::size_t index) { return excluded[index].has_value(); });
  for (const Split split : splits)
    if (dataset.samples.empty() || (!recipe.split && std::ranges::count(dataset.samples, split, &Sample::split) == 0))
      throw UsageError{
          Diagnostic{.message = fmt::format("the recipe: /exclude: no image is left in {}", name_of(split)),
                     .hint = "Run `augmill inspect` to see what is wrong with each image."}};
}

void skip_leaks_between_inputs(Dataset& dataset, std::vector<SampleFacts>& facts, const PlanOptions& options,
                               Summary& expected) {
  const auto leaks = find_leaks_between_inputs(dataset, facts, options.jobs);
  if (leaks.empty()) return;
  const Sample &one = dataset.samples[leaks.front().first], &other = dataset.samples[leaks.front().second];
  const std::string example = fmt::format("{} matches {} in {}", one.name, other.name, name_of(other.split));
  if (std::ssize(leaks) == std::ranges::count(dataset.samples, Split::train, &Sample::split))
    throw UsageError{Diagnostic{.message = "another input holds out every train image; for example, " + example,
                                .hint = R"(Split the inputs anew with "split": {"val": 0.2, "resplit": true}.)"}};
  dataset.notices.push_back(fmt::format(
      "skipped {} of the train images, which another input holds out; for example, {}", leaks.size(), example));
  skip_samples(dataset.samples, facts, "duplicate", options.shard, expected, [&](std::size_t index) {
    return std::ranges::binary_search(leaks, index, {}, &std::pair<std::size_t, std::size_t>::first);
  });
}

void skip_held_out_duplicates(Dataset& dataset, std::vector<SampleFacts>& facts, Shard shard, Summary& expected) {
  const std::span<const Sample> samples = dataset.samples;
  std::unordered_map<std::uint64_t, std::size_t> held_out;
  std::vector<std::pair<std::size_t, std::size_t>> in_train, in_two_held_out;  // A sample, and its held-out twin.
  for (std::size_t index = 0; index < samples.size(); ++index)
    if (const auto& hash = facts[index].hash; hash && samples[index].split != Split::train)
      if (const std::size_t twin = held_out.try_emplace(*hash, index).first->second;
          samples[twin].split != samples[index].split)
        in_two_held_out.emplace_back(index, twin);
  for (std::size_t index = 0; index < samples.size(); ++index)
    if (const auto& hash = facts[index].hash; hash && samples[index].split == Split::train && held_out.contains(*hash))
      in_train.emplace_back(index, held_out[*hash]);

  const auto example = [&](const std::pair<std::size_t, std::size_t>& twins) {
    const Sample &one = samples[twins.first], &other = samples[twins.second];
    return fmt::format("{} in {} is a duplicate of {} in {}", one.name, name_of(one.split), other.name,
                       name_of(other.split));
  };
  if (!in_two_held_out.empty())
    dataset.warnings.push_back(fmt::format("held-out splits share {} of their images; for example, {}",
                                           in_two_held_out.size(), example(in_two_held_out.front())));
  // As in a data.yaml that gives one folder as both train and val.
  std::map<std::uint32_t, std::int64_t> only_in_train;  // By part.
  for (const Sample& sample : samples) only_in_train[sample.part] += sample.split == Split::train ? 1 : 0;
  for (const auto& [index, twin] : in_train) --only_in_train[samples[index].part];
  const auto is_wholly_held_out = [&](const auto& twins) { return only_in_train[samples[twins.first].part] == 0; };
  if (const auto first = std::ranges::find_if(in_train, is_wholly_held_out); first != in_train.end())
    dataset.warnings.push_back(fmt::format(
        "every train image of INPUT is also in a held-out split, and OUTPUT keeps it that way; for example, {}",
        example(*first)));
  std::erase_if(in_train, is_wholly_held_out);
  if (in_train.empty()) return;
  dataset.notices.push_back(fmt::format("skipped {} of the train images, which are also held out; for example, {}",
                                        in_train.size(), example(in_train.front())));
  skip_samples(dataset.samples, facts, "duplicate", shard, expected, [&](std::size_t index) {
    return std::ranges::binary_search(in_train, index, {}, &std::pair<std::size_t, std::size_t>::first);
  });
}

}  // namespace augmill
