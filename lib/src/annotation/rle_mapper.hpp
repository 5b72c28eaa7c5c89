#pragma once

#include <vector>

#include "annotation/pixel_map.hpp"
#include "annotation/rle_mask.hpp"

namespace augmill {

// Takes the RLE masks of one image along a TransformChain. Each costs by its own size, and not by the image's.
class RleMapper {
 public:
  explicit RleMapper(const TransformChain& chain);

  [[nodiscard]] RleMask operator()(const RleMask& rle) const;

 private:
  // A square of the output, and the bounds of the input pixels that it shows.
  struct Block {
    Rect output, input;
  };

  [[nodiscard]] Rect window_showing(Rect input) const;

  PixelMap map_;
  int input_width_;
  std::vector<Block> blocks_;
};

}  // namespace augmill
