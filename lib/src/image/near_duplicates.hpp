#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "image/appearance.hpp"

namespace augmill {

// Two images that look the same, apart from size, tone curve, mirroring, quarter turns and a slight shift.
struct NearDuplicate {
  std::size_t one = 0, other = 0;
  int difference = 0;  // The largest between their thumbnails' cells, of 255.
};

// Returns enough pairs to connect each group of near-duplicates, and no more. The result does not depend on `jobs`.
// Each image is compared with a bounded number of others, even if all look alike.
std::vector<NearDuplicate> find_near_duplicates(std::span<const Thumbnail* const> thumbnails, int jobs);

}  // namespace augmill
