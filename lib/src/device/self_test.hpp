#pragma once

#include <cstdint>

#include "device/accelerator.hpp"

// The vendor leaves conventions such as a warp's direction and its pixel centres unstated. So no route is used before
// it has agreed with the CPU on the very device.

namespace augmill {

enum class Depth : std::uint8_t { quick, thorough };

struct Verdict {
  const DeviceRoute* route = nullptr;
  int probes = 0;
  double difference = 0;  // The largest, in levels.
  std::string failure;    // The first.

  [[nodiscard]] bool passed() const { return failure.empty(); }
};

// One Verdict for each route. Throws EnvironmentError if the card does not work at all.
std::vector<Verdict> test_routes(const Accelerator& accelerator, std::size_t card, Depth depth);

// Throws DeviceError unless an image comes back from the new DeviceQueue unchanged.
std::unique_ptr<DeviceQueue> open_working_queue(const Accelerator& accelerator, std::size_t card);

// Stages that reach every route of a device and every convention that it relies on, for an image of `shape`.
std::vector<Stage> probe_stages(Shape shape);

}  // namespace augmill
