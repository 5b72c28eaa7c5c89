#include "ascend/pool.hpp"

#include <algorithm>
#include <bit>

namespace augmill::ascend {
namespace {

// Four sizes to an octave: images of nearly one size share blocks, and at most a fifth is wasted.
std::size_t block_size(std::size_t needed) {
  const std::size_t step = std::max<std::size_t>(std::bit_floor(needed) / 4, 4096);
  return (needed + step - 1) / step * step;
}

}  // namespace

Pool::Pool(std::function<void*(std::size_t)> allocate, std::function<void(void*)> free)
    : allocate_(std::move(allocate)), free_(std::move(free)) {}

std::shared_ptr<void> Pool::take(std::size_t size) {
  size = block_size(size);
  void* block = nullptr;
  if (const auto fit = idle_.lower_bound(size); fit != idle_.end() && fit->first <= 4 * size) {
    size = fit->first;
    block = fit->second.block;
    idle_.erase(fit);
  } else {
    block = allocate_(size);
  }
  return {block, [this, size](void* used) { idle_.emplace(size, Idle{used, trims_}); }};
}

void Pool::trim(int patience) {
  std::erase_if(idle_, [&](const auto& entry) {
    const bool stale = trims_ - entry.second.since >= patience;
    if (stale) free_(entry.second.block);
    return stale;
  });
  ++trims_;
}

}  // namespace augmill::ascend
