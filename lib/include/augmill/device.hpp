#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace augmill {

class Backend;

/// Where images are decoded, changed and encoded. Copies share one connection, which closes with the last of them.
class Device {
 public:
  /// The CPU.
  Device() = default;

  /// Opens "cpu", "ascend" (the first card), "ascend:0,1" or "ascend:all", and tests it. Throws UsageError for another
  /// name, and EnvironmentError if the device is not there: a missing device never becomes the CPU.
  /// CANN starts once in a process and must stop before main returns, so keep one Device, and not in a static variable.
  explicit Device(std::string_view name);

  /// The routes that failed that test. Their work goes to other routes, or to the CPU.
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// Null for the CPU. For the library's own use.
  [[nodiscard]] Backend* backend() const { return backend_.get(); }

 private:
  std::shared_ptr<Backend> backend_;
};

struct DeviceInfo {
  std::string name;  ///< As Device takes it.
  std::string description;
};

/// How one route, a device's way to do some kind of work, compares with the CPU.
struct RouteTest {
  std::string route, operators;
  int probes = 0;
  double difference = 0;  ///< The largest, in levels of 255.
  int tolerance = 0;
  std::string failure;  ///< Empty if it passed.
};

/// The cards that a Device's name stands for; none for "cpu". Throws as Device does, but tests nothing.
std::vector<DeviceInfo> list_cards(std::string_view name = "ascend:all");

/// Compares every route of those cards with the CPU, thoroughly. `on_card` is called before each card's tests.
void test_cards(std::string_view name, const std::function<void(const DeviceInfo&)>& on_card,
                const std::function<void(const RouteTest&)>& on_route);

}  // namespace augmill
