#include "augmill/device.hpp"

#include <fmt/core.h>

#include "augmill/error.hpp"

namespace augmill {

Device::Device(std::string_view name) {
  if (name != "cpu") throw UsageError(fmt::format("there is no device \"{}\"; this build has: cpu", name));
}

}  // namespace augmill
