#pragma once

#include <deque>

#include "cpu/renderer.hpp"
#include "plan/sampled_plan.hpp"

namespace augmill {

class Canvas;

// Renders outputs that have pastes. It works back from the output to the part of each image that shows, and has a
// Renderer make only those parts. It keeps its memory between images, and is used by one thread.
class Compositor {
 public:
  struct Settings {
    bool exact = false, explain = false, on_device = false;
    int revision = renderer_revision;
  };

  // `self` is the output's own image. Throws InputError.
  void render(Renderer& renderer, const Partner& self, const SampledPlan& sampled, const Settings& settings,
              const std::optional<WriteOptions>& encode, const ResultCallback& deliver);

  [[nodiscard]] const StageStats& stats() const { return stats_; }

 private:
  // An image, as its first stages and pastes leave it.
  struct Layer {
    const Partner& image;
    const SampledPlan& sampled;
    std::size_t stages, pastes;
    bool exact;
    std::size_t depth;  // How many canvases are in use round it.
  };

  void draw(const Layer& layer, Rect wanted, const std::optional<WriteOptions>& encode, const ResultCallback& take);
  void draw_ground(Layer layer, Rect wanted, std::span<const Paste> over, Canvas& canvas);
  void run(const ImageSource& source, const Plan& plan, bool exact, const std::optional<WriteOptions>& encode,
           const ResultCallback& take);

  Renderer* renderer_ = nullptr;  // Both only during `render`.
  Settings settings_;
  std::deque<PixelBuffer> buffers_;  // By depth.
  StageStats stats_;
};

}  // namespace augmill
