#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "cpu/renderer.hpp"

namespace augmill {

// CPU renderers for callers on any thread. A new one would set up megabytes of buffers and tables for each image.
class RendererPool {
 public:
  void render(const RenderRequest& request, const ResultCallback& deliver) {
    std::unique_ptr<Renderer> renderer = take();
    renderer->render(request, deliver);
    const std::scoped_lock lock{mutex_};
    idle_.push_back(std::move(renderer));
  }

 private:
  std::unique_ptr<Renderer> take() {
    const std::scoped_lock lock{mutex_};
    if (idle_.empty()) return make_cpu_renderer();
    std::unique_ptr<Renderer> renderer = std::move(idle_.back());
    idle_.pop_back();
    return renderer;
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<Renderer>> idle_;
};

}  // namespace augmill
