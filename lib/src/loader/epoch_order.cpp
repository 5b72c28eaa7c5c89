#include "loader/epoch_order.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "augmill/error.hpp"

namespace augmill {
namespace {

// How many images' outputs are stirred together. The caches hold more than these and their neighbours.
constexpr double mixed_window = 64, tiled_window = 8;

}  // namespace

OutputId output_in_epoch(const OutputRange& range, int repeat, int epoch) {
  const std::int64_t first = range.first.copy == unaugmented ? 0 : std::int64_t{range.size()} * epoch;
  if (epoch < 0 || first + range.size() > std::numeric_limits<int>::max())
    throw UsageError{fmt::format("there is no epoch {}: epochs count from 0, and copies end at 2^31", epoch)};
  OutputId id = range.id(static_cast<int>(first + repeat));
  id.epoch = epoch;
  return id;
}

void shuffle_epoch(std::span<OutputId> outputs, const DatasetPlan& plan, int epoch) {
  const Recipe& recipe = plan.recipe();
  const double start = RandomKey{recipe.seed}.with("order").with(epoch).uniform();
  const auto images = std::ranges::count_if(outputs, &OutputId::is_first_tile);
  const double window = (recipe.tile ? tiled_window : mixed_window) / std::max<double>(images, 1);

  // From 0 to 1.
  const auto place_of = [&](const OutputId& id) {
    const std::string& name = plan.samples()[id.sample].name;
    const double own = key_of(recipe, name, id.tile).with("order").with(epoch).with(id.copy).uniform();
    const bool mixes = plan.partners() != nullptr && id.copy != unaugmented;
    if (!mixes && !id.tile) return own;
    const double of_image = mixes ? static_cast<double>(plan.partners()->position_of(id).first) * 0x1p-64
                                  : key_of(recipe, name, std::nullopt).with("order").with(epoch).uniform();
    return std::fmod(start + of_image + own * std::min(window, 1.0), 1.0);
  };

  std::vector<std::pair<double, OutputId>> placed;
  placed.reserve(outputs.size());
  for (const OutputId& id : outputs) placed.emplace_back(place_of(id), id);
  std::ranges::stable_sort(placed, {}, &std::pair<double, OutputId>::first);
  std::ranges::transform(placed, outputs.begin(), &std::pair<double, OutputId>::second);
}

}  // namespace augmill
