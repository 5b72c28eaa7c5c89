#include "pipeline/partners.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "augmill/error.hpp"
#include "ops/pasteable.hpp"
#include "pipeline/loaded_sample.hpp"
#include "util/hash.hpp"

namespace augmill {

namespace {

constexpr std::size_t neighbour_count = 64;
constexpr int ring_count = 16;

std::uint64_t group_of(const Sample& sample) {
  auto group = static_cast<std::uint64_t>(sample.split);
  for (const LabelFile& label_file : sample.label_files)
    if (label_file.is_mask()) group = hash_of(label_file.layer, group);
  return group;
}

bool has_some(const ImageOrTile& item, const Pasteable& wanted) {
  return std::ranges::any_of(item.pasteable, [&](const auto& one) { return is_among(wanted, one.first, one.second); });
}

}  // namespace

Partners::Partners(const SampleReader& reader, const PipelineNeeds& needs, std::span<const SampleFacts> facts,
                   const SampleCache& cache)
    : reader_(reader), cache_(cache) {
  const std::vector<ImageOrTile> whole_image(1);
  for (std::size_t index = 0; index < reader.dataset.samples.size(); ++index)
    if (const Sample& sample = reader.dataset.samples[index]; reader.augments(sample))
      for (const ImageOrTile& item : facts.empty() ? whole_image : facts[index].items)
        candidates_.push_back({index, {.tile = item.tile, .pasteable = item.pasteable}, group_of(sample)});

  for (const auto& entry : needs.pasted) {
    const auto has = [&](const Pasteable& wanted) {
      return std::ranges::any_of(candidates_, [&](const Candidate& one) { return has_some(one.item, wanted); });
    };
    if (has(entry.first)) continue;
    throw UsageError{
        fmt::format("the recipe: {}: copy_paste has nothing to paste: no image to be augmented has {}", entry.second,
                    has({entry.first.classes, true})
                        ? "such an object with a polygon\n  Set \"boxes\": true to paste objects that have only a box."
                    : entry.first.classes.empty() ? "an object or a mask"
                                                  : "an object of its classes")};
  }
}

Partners::Position Partners::position_of(const OutputId& id) const {
  const RandomKey key = key_of(reader_.recipe, reader_.dataset.samples[id.sample].name, std::nullopt)
                            .with("ring")
                            .with(id.copy % ring_count);
  return {key.bits(), id.tile ? key.with(id.tile->x).with(id.tile->y).bits() : 0};
}

const Partners::Ring& Partners::ring_for(const OutputId& id, const Pasteable* pasteable) const {
  const std::uint64_t group = group_of(reader_.dataset.samples[id.sample]);
  Rings& rings = rings_.get();
  const std::scoped_lock lock{rings.mutex};
  const auto [entry, is_new] = rings.all.try_emplace(
      {group, id.copy % ring_count, pasteable != nullptr ? std::optional{*pasteable} : std::nullopt});
  Ring& ring = entry->second;
  if (!is_new) return ring;
  for (const Candidate& one : candidates_)
    if (one.group == group && (pasteable == nullptr || has_some(one.item, *pasteable)))
      ring.emplace_back(position_of({one.sample, id.copy, one.item.tile}), &one);
  std::ranges::sort(ring);
  return ring;
}

std::shared_ptr<const PartnerImage> Partners::pick(const OutputId& id, const PartnerRequest& request) const {
  const Ring& ring = ring_for(id, request.pasteable);
  const Position own = position_of(id);
  const std::size_t count = std::min(ring.size(), neighbour_count + 1);
  const std::size_t first =
      std::ranges::lower_bound(ring, own, {}, &Ring::value_type::first) - ring.begin() + ring.size() - count / 2;

  // By how unwanted each is, and then at random.
  std::vector<std::tuple<int, std::uint64_t, const Candidate*>> ranked;
  for (std::size_t offset = 0; offset < count; ++offset) {
    const auto& [position, candidate] = ring[(first + offset) % ring.size()];
    const auto is_it = [&, one = candidate](const Paste& paste) {
      return paste.partner->name() == reader_.dataset.samples[one->sample].name &&
             paste.partner->tile() == one->item.tile;
    };
    ranked.emplace_back(position == own                             ? 2
                        : std::ranges::any_of(request.taken, is_it) ? 1
                                                                    : 0,
                        request.key.with(position.first).with(position.second).bits(), candidate);
  }
  std::ranges::sort(ranked);
  for (const auto& [reluctance, random_value, candidate] : ranked)
    if (auto sample = cache_.try_load(candidate->sample))
      return std::make_shared<const PartnerImage>(std::move(sample), candidate->item.tile);
  return nullptr;
}

}  // namespace augmill
