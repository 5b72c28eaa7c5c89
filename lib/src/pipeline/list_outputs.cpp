#include "pipeline/list_outputs.hpp"

#include <algorithm>

#include "dataset/writer.hpp"
#include "pipeline/balance.hpp"

namespace augmill {
namespace {

// Each split is balanced by itself.
void balance_ranges(std::span<OutputRange> ranges, std::span<const ImageOrTile* const> items,
                    const SampleReader& reader) {
  for (const Split split : splits_in(reader.dataset.samples)) {
    std::vector<BalancedItem> balanced;
    std::vector<OutputRange*> members;
    for (std::size_t index = 0; index < ranges.size(); ++index) {
      const OutputId& id = ranges[index].first;
      const Sample& sample = reader.dataset.samples[id.sample];
      if (sample.split != split || !reader.augments(sample)) continue;
      balanced.push_back(
          {sample.name, key_of(reader.recipe, sample.name, id.tile), items[index]->classes, ranges[index].size()});
      members.push_back(&ranges[index]);
    }
    balance(balanced, reader.recipe);
    for (std::size_t index = 0; index < members.size(); ++index)
      members[index]->end_copy = members[index]->first.copy + balanced[index].outputs;
  }
}

}  // namespace

std::vector<OutputRange> list_outputs(const SampleReader& reader, const PipelineNeeds& needs,
                                      std::span<const SampleFacts> facts) {
  const Recipe& recipe = reader.recipe;
  const ImageOrTile whole;
  std::vector<OutputRange> ranges;
  std::vector<const ImageOrTile*> items;
  ranges.reserve(reader.dataset.samples.size());
  for (std::size_t index = 0; index < reader.dataset.samples.size(); ++index) {
    const Sample& sample = reader.dataset.samples[index];
    const bool is_augmented = reader.augments(sample);
    const auto records = reader.dataset.reader->count_records(sample);
    const std::span<const ImageOrTile> of_sample = facts.empty() ? std::span{&whole, 1} : std::span{facts[index].items};
    for (const ImageOrTile& item : of_sample) {
      ranges.push_back({.first = {index, is_augmented && !recipe.keep_original ? 0 : unaugmented, item.tile,
                                  &item == of_sample.data()},
                        .end_copy = is_augmented ? recipe.copies : 0,
                        .records = static_cast<std::uint32_t>(records && !item.tile ? *records : item.records)});
      if (recipe.balance) items.push_back(&item);
    }
  }
  if (recipe.balance) balance_ranges(ranges, items, reader);

  if (needs.mixes() && !ranges.empty()) {
    const std::int64_t most = std::ranges::max(ranges, {}, &OutputRange::records).records * (1 + needs.partners);
    for (OutputRange& range : ranges)
      range.records = static_cast<std::uint32_t>(std::min<std::int64_t>(most, 1LL << 31));
  }
  std::int64_t index = 0, record = 0;
  for (OutputRange& range : ranges) {
    range.first_index = index;
    range.first_record = record;
    index += range.size();
    record += std::int64_t{range.size()} * range.records;
  }
  return ranges;
}

}  // namespace augmill
