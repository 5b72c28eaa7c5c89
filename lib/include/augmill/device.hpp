#pragma once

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

}  // namespace augmill
