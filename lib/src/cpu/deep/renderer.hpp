#pragma once

#include <memory>

#include "cpu/renderer.hpp"

namespace augmill {

// Renders deep images on the CPU, and hands all others to `eight_bit`. If that one is a device's, the stages that it
// does not get are counted.
std::unique_ptr<Renderer> with_deep_images(std::unique_ptr<Renderer> eight_bit, bool is_device);

}  // namespace augmill
