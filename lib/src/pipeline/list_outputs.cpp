#include "pipeline/list_outputs.hpp"

#include <algorithm>

#include "pipeline/balance.hpp"

namespace augmill {
namespace {

// Each split is balanced by itself.
void balance_ranges(std::span<OutputRange> ranges, std::span<const ImageOrTile* const> items, const DatasetPlan& plan) {
  for (const Split split : splits_in(plan.samples())) {
    std::vector<BalancedItem> balanced;
    std::vector<OutputRange*> members;
    for (std::size_t index = 0; index < ranges.size(); ++index) {
      const OutputId& id = ranges[index].first;
      const Sample& sample = plan.samples()[id.sample];
      if (sample.split != split || !plan.augments(sample)) continue;
      balanced.push_back(
          {sample.name, key_of(plan.recipe(), sample.name, id.tile), items[index]->classes, ranges[index].size()});
      members.push_back(&ranges[index]);
    }
    balance(balanced, plan.recipe());
    for (std::size_t index = 0; index < members.size(); ++index)
      members[index]->end_copy = members[index]->first.copy + balanced[index].outputs;
  }
}

}  // namespace

std::vector<OutputRange> list_outputs(const DatasetPlan& plan, std::span<const SurveyedSample> surveyed) {
  const Recipe& recipe = plan.recipe();
  const ImageOrTile whole;
  std::vector<OutputRange> ranges;
  std::vector<const ImageOrTile*> items;
  ranges.reserve(plan.samples().size());
  for (std::size_t index = 0; index < plan.samples().size(); ++index) {
    const Sample& sample = plan.samples()[index];
    const bool is_augmented = plan.augments(sample);
    const auto records = plan.dataset().reader->count_records(sample);
    const std::span<const ImageOrTile> of_sample =
        surveyed.empty() ? std::span{&whole, 1} : std::span{surveyed[index].items};
    for (const ImageOrTile& item : of_sample) {
      ranges.push_back({.first = {index, is_augmented && !recipe.keep_original ? 0 : unaugmented, item.tile,
                                  &item == of_sample.data()},
                        .end_copy = is_augmented ? recipe.copies : 0,
                        .records = static_cast<std::uint32_t>(records && !item.tile ? *records : item.records)});
      if (recipe.balance) items.push_back(&item);
    }
  }
  if (recipe.balance) balance_ranges(ranges, items, plan);

  if (plan.needs().mixes() && !ranges.empty()) {
    const std::int64_t most = std::ranges::max(ranges, {}, &OutputRange::records).records * (1 + plan.needs().partners);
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
