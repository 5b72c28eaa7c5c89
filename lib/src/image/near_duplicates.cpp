// A short hash proposes pairs, and their thumbnails confirm them. A hash alone would join all shots of a fixed camera.

#include "image/near_duplicates.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "plan/random.hpp"
#include "util/disjoint_sets.hpp"
#include "util/parallel.hpp"

namespace augmill {
namespace {

using Cells = std::array<std::uint8_t, Thumbnail::area>;
using Blocks = std::array<std::int16_t, 64>;
using Hash = std::array<std::int16_t, 128>;
constexpr int vector_length = 8192;  // Of Blocks and of a Hash.
constexpr int orientation_count = 8;

// The bits of `orientation` mirror across, mirror down, and transpose.
template <class Square, int side>
Square reoriented(const typename Square::value_type* square, int orientation) {
  int start = 0, across = 1, down = side;
  if ((orientation & 1) != 0) start += (side - 1) * std::exchange(across, -across);
  if ((orientation & 2) != 0) start += (side - 1) * std::exchange(down, -down);
  if ((orientation & 4) != 0) std::swap(across, down);
  Square result{};
  for (int y = 0; y < side; ++y)
    for (int x = 0; x < side; ++x) result[y * side + x] = square[start + y * down + x * across];
  return result;
}

template <class Vector>
int squared_distance(const Vector& one, const Vector& other) {
  int sum = 0;
  for (std::size_t at = 0; at < one.size(); ++at) {
    const auto difference = static_cast<std::int16_t>(one[at] - other[at]);
    sum += difference * difference;
  }
  return sum;
}

template <class Vector>
Vector normalised(std::span<const std::int64_t> values) {
  const std::int64_t squares = std::inner_product(values.begin(), values.end(), values.begin(), std::int64_t{1});
  const auto length = static_cast<std::int64_t>(std::ceil(std::sqrt(squares)));  // IEEE 754 fixes a root's rounding.
  Vector vector{};
  std::ranges::transform(values, vector.begin(),
                         [&](std::int64_t value) { return static_cast<std::int16_t>(value * vector_length / length); });
  return vector;
}

// The means of 4x4 cells, without brightness and contrast.
Blocks normalised_blocks(const Thumbnail& thumbnail) {
  std::array<std::int64_t, 64> sums{};
  for (int at = 0; at < Thumbnail::area; ++at) sums[at / 128 * 8 + at % 32 / 4] += thumbnail.cells[at];
  const std::int64_t mean = std::reduce(sums.begin(), sums.end()) / 64;
  for (std::int64_t& sum : sums) sum -= mean;
  return normalised<Blocks>(sums);
}

// Magnitudes from the Walsh-Hadamard transform, which a mirror does not change. A transpose only swaps pairs of them,
// so each pair is sorted. Thumbnails that are close in any orientation thus have close hashes.
Hash orientation_free_hash(const Thumbnail& thumbnail) {
  std::array<int, Thumbnail::area> transform{};
  std::ranges::copy(thumbnail.cells, transform.begin());
  for (std::size_t half = 1; half < transform.size(); half *= 2)
    for (std::size_t start = 0; start < transform.size(); start += 2 * half)
      for (std::size_t at = start; at < start + half; ++at)
        transform[at + half] =
            std::exchange(transform[at], transform[at] + transform[at + half]) - transform[at + half];
  transform[0] = 0;  // The brightness.

  // The coarse frequencies describe the 8x8 blocks. A sample of the fine ones shows an object that moves within a
  // block.
  constexpr std::array<std::array<int, 8>, 2> frequencies{{{0, 4, 8, 12, 16, 20, 24, 28}, {1, 2, 3, 6, 9, 14, 21, 26}}};
  std::vector<std::int64_t> values;
  for (const auto& some : frequencies)
    for (std::size_t v = 0; v < some.size(); ++v)
      for (std::size_t u = 0; u <= v; ++u) {
        const int one = std::abs(transform[some[v] * Thumbnail::side + some[u]]);
        const int other = std::abs(transform[some[u] * Thumbnail::side + some[v]]);
        values.push_back(std::min(one, other));
        if (u != v) values.push_back(std::max(one, other));
      }
  return normalised<Hash>(values);
}

// The rising curve that best turns `from` into `to`. Each knot is the mean of many cells, so that the curve cannot
// explain away a small object.
std::array<std::uint8_t, 256> fit_tone_curve(const Cells& from, const Bytes& to) {
  std::array<int, 256> counts{}, sums{};
  for (int at = 0; at < Thumbnail::area; ++at) {
    ++counts[from[at]];
    sums[from[at]] += to[at];
  }
  std::array<std::uint8_t, 256> curve{};
  int last = 0;
  const auto draw_to = [&](int x, int y) {
    const int start = curve[last], rise = std::max(0, y - start);
    for (int level = last + 1; level <= x; ++level) curve[level] = start + rise * (level - last) / (x - last);
    last = x;
  };
  for (int level = 0, seen = 0, count = 0, sum_from = 0, sum_to = 0; level < 256; ++level) {
    count += counts[level];
    sum_from += counts[level] * level;
    sum_to += sums[level];
    if (count < (seen == 0 || seen >= Thumbnail::area - 192 ? 64 : 128)) continue;
    draw_to(sum_from / count, sum_to / count);
    seen += std::exchange(count, 0);
    sum_from = sum_to = 0;
  }
  draw_to(255, 255);
  return curve;
}

using Residual = std::array<std::int16_t, Thumbnail::area>;

// Subtracts what a shift of up to half a cell explains, as between two frames of a video. `stride` picks the axis.
void remove_shift(Residual& residual, const Bytes& cells, int stride) {
  Residual slopes{};
  for (int at = stride; at < Thumbnail::area - stride; ++at)
    slopes[at] = static_cast<std::int16_t>(cells[at + stride] - cells[at - stride]);
  if (stride == 1)
    for (int at = 0; at < Thumbnail::area; at += Thumbnail::side) slopes[at] = slopes[at + Thumbnail::side - 1] = 0;
  const std::int64_t shared = std::inner_product(slopes.begin(), slopes.end(), residual.begin(), 0);
  const int squares = std::inner_product(slopes.begin(), slopes.end(), slopes.begin(), 1);
  const auto weight = static_cast<std::int16_t>(std::clamp<std::int64_t>(64 * shared / squares, -16, 16));
  for (int at = 0; at < Thumbnail::area; ++at)
    residual[at] = static_cast<std::int16_t>(residual[at] - slopes[at] * weight / 64);
}

int mean_level(const Thumbnail& thumbnail) {
  const int sum = std::reduce(thumbnail.cells.begin(), thumbnail.cells.end(), 0);
  return thumbnail.darkest + sum * (thumbnail.brightest - thumbnail.darkest) / (255 * Thumbnail::area);
}

int count_clipped_cells(const Thumbnail& thumbnail) {
  const int low = thumbnail.darkest < 5 ? 4 : 0, high = thumbnail.brightest > 250 ? 251 : 255;
  int count = 0;
  for (const std::uint8_t cell : thumbnail.cells) count += cell < low || cell > high ? 1 : 0;
  return count;
}

// The largest difference that remains between two thumbnails. Nothing if they show different scenes.
std::optional<int> compare_cells(const Thumbnail& from, const Thumbnail& to, int orientation) {
  const auto cells = reoriented<Cells, Thumbnail::side>(from.cells.data(), orientation);
  const auto curve = fit_tone_curve(cells, to.cells);
  Residual residual{};
  for (int at = 0; at < Thumbnail::area; ++at)
    residual[at] = static_cast<std::int16_t>(curve[cells[at]] - to.cells[at]);
  remove_shift(residual, to.cells, 1);
  remove_shift(residual, to.cells, Thumbnail::side);
  const auto [low, high] = std::ranges::minmax(residual);
  const int largest = std::max<int>(-low, high);

  // In a dim image, 4 levels are noise however far they are stretched.
  const int limit = std::max(40, 4 * 255 / (to.brightest - to.darkest));
  if (largest > limit * 3 / 2) return std::nullopt;
  const int mean_square = std::inner_product(residual.begin(), residual.end(), residual.begin(), 0) / Thumbnail::area;
  if (mean_square > limit * limit / 16) return std::nullopt;
  // Brightening clips single channels and parts of cells, which no curve of the cells' gray can follow.
  const bool was_brightened = std::abs(mean_level(from) - mean_level(to)) >= 12;
  return largest <= limit || was_brightened ? std::optional{largest} : std::nullopt;
}

// Random projection trees bring close hashes into one leaf. They split at the median, so that leaves stay small where
// the buckets of an ordinary hash table would fill up.
class NearDuplicateSearch {
 public:
  NearDuplicateSearch(std::span<const Thumbnail* const> thumbnails, int jobs)
      : thumbnails_(thumbnails), jobs_(jobs), groups_(thumbnails.size()), entries_(thumbnails.size()) {
    for (std::size_t image = 0; image < thumbnails.size(); ++image) {
      if (thumbnails[image]->cells.empty()) continue;
      images_.push_back(image);
      entries_[image].blocks = normalised_blocks(*thumbnails[image]);
      entries_[image].hash = orientation_free_hash(*thumbnails[image]);
    }
  }

  std::vector<NearDuplicate> run() && {
    constexpr int trees = 24;
    for (int tree = 0; tree < trees; ++tree) {
      const RandomKey key{static_cast<std::uint64_t>(tree)};
      // A large group fills whole leaves, and would never meet another. So every other tree has only a few of each.
      std::vector<std::size_t> images = tree % 2 == 0 ? images_ : few_of_each_group(key.with("few"));
      split_node(images, key);
      confirm_proposals();
    }
    return std::move(found_);
  }

 private:
  struct Neighbour {
    int distance = std::numeric_limits<int>::max();
    std::size_t image = std::numeric_limits<std::size_t>::max();
    bool operator<(const Neighbour& other) const {
      return std::pair{distance, image} < std::pair{other.distance, other.image};
    }
  };
  struct Entry {
    Blocks blocks{};
    Hash hash{};
    std::array<Neighbour, 6> rejected;  // The nearest, sorted. An image beyond them all is not tried.
  };

  std::vector<std::size_t> few_of_each_group(RandomKey key) {
    std::vector<std::size_t> sizes(entries_.size()), few;
    for (const std::size_t image : images_) ++sizes[groups_.find(image)];
    for (const std::size_t image : images_)
      if (const std::size_t group = groups_.find(image); key.with(image).bits() % sizes[group] < 3)
        few.push_back(image);
    return few;
  }

  void split_node(std::span<std::size_t> images, RandomKey key) {
    constexpr std::size_t leaf_size = 32;
    if (images.size() <= leaf_size) {
      propose_in_leaf(images);
      return;
    }
    const Hash& from = entries_[images[key.with(0).bits() % images.size()]].hash;
    const Hash& to = entries_[images[key.with(1).bits() % images.size()]].hash;
    Hash direction{};
    for (std::size_t at = 0; at < direction.size(); ++at) direction[at] = static_cast<std::int16_t>(to[at] - from[at]);
    std::vector<std::pair<int, std::size_t>> projected;
    projected.reserve(images.size());
    for (const std::size_t image : images)
      projected.emplace_back(std::inner_product(direction.begin(), direction.end(), entries_[image].hash.begin(), 0),
                             image);
    // The order that nth_element leaves differs between standard libraries, so only its median is used.
    const std::size_t half = images.size() / 2;
    auto ordered = projected;
    std::ranges::nth_element(ordered, ordered.begin() + static_cast<std::ptrdiff_t>(half));
    for (std::size_t left = 0, right = half; const auto& one : projected)
      images[one < ordered[half] ? left++ : right++] = one.second;
    split_node(images.first(half), key.with(2));
    split_node(images.subspan(half), key.with(3));
  }

  // Each image proposes the nearest one that is new to it.
  void propose_in_leaf(std::span<const std::size_t> images) {
    for (const std::size_t image : images) {
      const Entry& entry = entries_[image];
      const std::size_t group = groups_.find(image);
      Neighbour nearest = entry.rejected.back();
      for (const std::size_t other : images) {
        const Neighbour neighbour{squared_distance(entry.hash, entries_[other].hash), other};
        if (neighbour < nearest && groups_.find(other) != group &&
            std::ranges::find(entry.rejected, other, &Neighbour::image) == entry.rejected.end())
          nearest = neighbour;
      }
      if (nearest < entry.rejected.back()) proposed_.emplace_back(std::minmax(image, nearest.image));
    }
  }

  void confirm_proposals() {
    std::ranges::sort(proposed_);
    proposed_.erase(std::ranges::unique(proposed_).begin(), proposed_.end());
    std::vector<std::optional<int>> differences(proposed_.size());
    constexpr std::size_t batch = 1024;
    const auto compare_batch = [&](std::size_t number, int /*worker*/) {
      for (std::size_t at = number * batch; at < std::min(proposed_.size(), (number + 1) * batch); ++at)
        differences[at] = compare(proposed_[at].first, proposed_[at].second);
    };
    if (proposed_.size() <= batch)
      compare_batch(0, 0);
    else
      for_each_index((proposed_.size() + batch - 1) / batch, jobs_, compare_batch);

    for (std::size_t at = 0; const auto& [one, other] : proposed_) {
      if (const std::optional<int> difference = differences[at++]; !difference) {
        reject(one, other);
        reject(other, one);
      } else if (groups_.find(one) != groups_.find(other)) {
        groups_.join(one, other);
        found_.push_back({one, other, *difference});
      }
    }
    proposed_.clear();
  }

  void reject(std::size_t image, std::size_t other) {
    auto& rejected = entries_[image].rejected;
    rejected.back() = std::min(rejected.back(), {squared_distance(entries_[image].hash, entries_[other].hash), other});
    std::ranges::sort(rejected, std::less{});
  }

  [[nodiscard]] std::optional<int> compare(std::size_t from, std::size_t to) const {
    // A curve can clip an image, but cannot undo that.
    if (count_clipped_cells(*thumbnails_[from]) > count_clipped_cells(*thumbnails_[to])) std::swap(from, to);
    std::array<int, orientation_count> distances{};
    for (int orientation = 0; orientation < orientation_count; ++orientation)
      distances.at(orientation) =
          squared_distance(reoriented<Blocks, 8>(entries_[from].blocks.data(), orientation), entries_[to].blocks);
    // The blocks of a nearly symmetric image fit in several orientations. Their correlation must be 0.7 in any case.
    constexpr int unit = vector_length * vector_length;
    const int farthest = std::min(2 * std::ranges::min(distances) + unit / 1000, unit / 10 * 6);
    for (int orientation = 0; orientation < orientation_count; ++orientation)
      if (distances.at(orientation) <= farthest)
        if (const auto difference = compare_cells(*thumbnails_[from], *thumbnails_[to], orientation)) return difference;
    return std::nullopt;
  }

  std::span<const Thumbnail* const> thumbnails_;
  int jobs_;
  DisjointSets groups_;
  std::vector<Entry> entries_;
  std::vector<std::size_t> images_;  // Those that have cells.
  std::vector<std::pair<std::size_t, std::size_t>> proposed_;
  std::vector<NearDuplicate> found_;
};

}  // namespace

std::vector<NearDuplicate> find_near_duplicates(std::span<const Thumbnail* const> thumbnails, int jobs) {
  return NearDuplicateSearch{thumbnails, jobs}.run();
}

}  // namespace augmill
