#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "cpu/renderer.hpp"
#include "cpu/stage_runner.hpp"
#include "plan/sampled_plan.hpp"

namespace augmill {

class Canvas;
struct DecodePlan;
struct PlannedOutput;

// Renders outputs that have pastes. It works back from the output to the part of each image that shows, and has a
// Renderer make only those parts. It keeps its memory between images, and is used by one thread.
class Compositor {
 public:
  struct Settings {
    bool exact = false, explain = false, on_device = false;
  };

  // Throws InputError.
  void render(Renderer& renderer, const PlannedOutput& output, const Settings& settings,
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

  // The pixels of a result that `lasts` are those of a loaded sample, and stay valid for the whole output.
  using Take = std::function<void(const RenderResult& rendered, bool lasts)>;

  void draw(const Layer& layer, Rect wanted, const std::optional<WriteOptions>& encode, const Take& take);
  void draw_background(Layer layer, Rect wanted, std::span<const Paste> over, Canvas& canvas);
  void run(const ImageSource& source, const Plan& plan, bool exact, const std::optional<WriteOptions>& encode,
           const Take& take);
  std::optional<ImageView> run_from_sources(const Canvas& canvas, const DecodePlan& decoding);

  Renderer* renderer_ = nullptr;  // These three are valid only during `render`.
  const PlannedOutput* output_ = nullptr;
  Settings settings_;
  std::deque<PixelBuffer> buffers_;  // By depth.
  PixelBuffer warped_;
  StageRunner runner_;
  StageStats stats_;
};

}  // namespace augmill
