#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace augmill {

class Backend;

/// The hardware that decodes, transforms and encodes images. Copies share one connection, which the last copy closes.
class Device {
 public:
  /// The CPU.
  Device() = default;

  /// Opens "cpu", "ascend" (the first card), "ascend:0,1" or "ascend:all", and tests it. Throws UsageError for any
  /// other name. Throws EnvironmentError if the device is missing, and never falls back to the CPU.
  /// CANN starts once in a process and must stop before main returns, so keep one Device, and not in a static variable.
  explicit Device(std::string_view name);

  /// Returns a warning for each route that failed the start-up test. Other routes or the CPU do its work.
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// Returns null for the CPU. Only the library itself uses this.
  [[nodiscard]] Backend* backend() const { return backend_.get(); }

 private:
  std::shared_ptr<Backend> backend_;
};

struct DeviceInfo {
  std::string name;  ///< The name to give to Device's constructor.
  std::string description;
};

/// The result of comparing one route with the CPU. A route is a device's way to do one kind of work.
struct RouteTest {
  std::string route, operators;
  int probes = 0;
  double difference = 0;  ///< The largest difference, in levels from 0 to 255.
  int tolerance = 0;
  std::string failure;  ///< Why the route failed. It is empty if the route passed.
};

/// Lists the cards that a device name stands for, or none for "cpu". It throws as Device does, but runs no test.
std::vector<DeviceInfo> list_cards(std::string_view name = "ascend:all");

/// Thoroughly compares every route of the named cards with the CPU. `on_card` is called before each card's tests.
void test_cards(std::string_view name, const std::function<void(const DeviceInfo&)>& on_card,
                const std::function<void(const RouteTest&)>& on_route);

}  // namespace augmill
