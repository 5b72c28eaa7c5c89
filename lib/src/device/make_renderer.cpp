#include "device/make_renderer.hpp"

#include <fmt/core.h>

#include "cpu/renderer.hpp"
#include "device/driver.hpp"
#include "plan/optimise.hpp"

namespace augmill {
namespace {

class DeviceRenderer final : public Renderer {
 public:
  DeviceRenderer(const Device& device, int worker) : driver_(device, worker) {}

  void render(const RenderRequest& request, const ResultCallback& deliver) override {
    driver_.open(request.source);
    for (std::size_t index = 0; index < request.plans.size(); ++index) deliver(render_one(request, index));
  }

  [[nodiscard]] StageStats stats() const override { return driver_.stats(); }

 private:
  RenderResult render_one(const RenderRequest& request, std::size_t index) {
    RenderResult rendered{.plan = index};
    try {
      const Plan plan = without_identity_stages(request.plans[index]);
      if (request.encode)
        rendered.bytes = driver_.render(plan, *request.encode, request.exact);
      else
        rendered.image = driver_.render(plan, request.exact);
      rendered.lost_transparency = driver_.lost_transparency();
      if (request.explain) rendered.explanation = fmt::format("{}, on {}", describe(plan), driver_.explanation());
    } catch (const InputError& error) {
      rendered.error = error.what();
    } catch (const std::bad_alloc&) {
      rendered.error = "not enough memory";
    }
    return rendered;
  }

  Driver driver_;
};

}  // namespace

std::unique_ptr<Renderer> make_renderer(const Device& device, int worker) {
  if (device.backend() == nullptr) return with_deep_images(make_cpu_renderer(), false);
  return with_deep_images(std::make_unique<DeviceRenderer>(device, worker), true);
}

}  // namespace augmill
