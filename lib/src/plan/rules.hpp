#pragma once

#include <optional>
#include <vector>

#include "plan/plan.hpp"

// The optimiser's rules. Each looks at two neighbouring stages, and offers what may stand for them.
// Crops and shrinks move towards the decoder, which can do them for less than nothing; warps swallow their neighbours.

namespace augmill::rules {

struct Pair {
  Shape input;  // Of the first stage.
  const Stage &first, &second;
};

using Replacement = std::optional<std::vector<Stage>>;
using Rule = Replacement (*)(const Pair&);

// These change nothing but rounding.
Replacement join_crops(const Pair& pair);
Replacement join_orients(const Pair& pair);
Replacement join_recolors(const Pair& pair);
Replacement crop_before_orient(const Pair& pair);
Replacement resample_before_orient(const Pair& pair);
Replacement rearrange_before_recolor(const Pair& pair);
Replacement crop_into_resample(const Pair& pair);
Replacement warp_absorbs_earlier(const Pair& pair);
Replacement warp_absorbs_later(const Pair& pair);

// These keep geometry, borders and antialiasing, but not every intensity. None moves a colour map: a hue shift and a
// shrink, swapped, are only 24 dB apart on a colourful texture.
Replacement join_resamples(const Pair& pair);
Replacement shrink_before_warp(const Pair& pair);
Replacement chain_warps(const Pair& pair);

}  // namespace augmill::rules
