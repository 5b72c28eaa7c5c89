#pragma once

#include <span>

#include "cpu/execute.hpp"
#include "util/stage_stats.hpp"

namespace augmill {

// Runs stages back and forth between two buffers.
class StageRunner {
 public:
  // The input is left as it is, unless it is `disposable`. The result lasts until the next call, and no longer than the
  // input.
  ImageView run(std::span<const Stage> stages, ImageView input, StageStats& stats,
                Precision precision = Precision::exact, bool disposable = false);

  // Makes the last result last until the next call of `keep`.
  void keep() { std::swap(current_, kept_); }

  void trim();

 private:
  PixelBuffer current_, spare_, kept_;
};

}  // namespace augmill
