#pragma once

#include <memory>
#include <string_view>

namespace augmill {

class Backend;

/// Where pictures are decoded, changed and encoded. Copies share one connection, which closes with the last of them.
class Device {
 public:
  /// The CPU.
  Device() = default;

  /// Opens "cpu", "ascend" or "ascend:0,1". Throws UsageError for another name, and EnvironmentError if the device is
  /// not there: work never moves to the CPU unasked.
  explicit Device(std::string_view name);

  /// Null for the CPU. For the library's own use.
  [[nodiscard]] Backend* backend() const { return backend_.get(); }

 private:
  std::shared_ptr<Backend> backend_;
};

}  // namespace augmill
