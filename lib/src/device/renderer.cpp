#include "device/renderer.hpp"

#include <fmt/core.h>

#include "cpu/cpu_renderer.hpp"
#include "device/driver.hpp"
#include "plan/optimise.hpp"

namespace augmill {
namespace {

class DeviceRenderer final : public Renderer {
 public:
  DeviceRenderer(const Device& device, int worker) : driver_(device, worker) {}

  void render(const Order& order, const Deliver& deliver) override {
    driver_.open(order.source);
    for (std::size_t index = 0; index < order.plans.size(); ++index) deliver(render_one(order, index));
  }

  [[nodiscard]] Tally tally() const override { return driver_.tally(); }

 private:
  Rendered render_one(const Order& order, std::size_t index) {
    Rendered rendered{.plan = index};
    try {
      const Plan plan = without_idle_stages(order.plans[index]);
      rendered.bytes = driver_.render(plan, order.output, order.exact);
      if (order.explain) rendered.explanation = fmt::format("{}, on {}", describe(plan), driver_.explanation());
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
  if (device.backend() == nullptr) return make_cpu_renderer();
  return std::make_unique<DeviceRenderer>(device, worker);
}

std::vector<std::string> warnings_of(const Device& device) { return device.warnings(); }

}  // namespace augmill
