#pragma once

#include <memory>

#include "augmill/device.hpp"
#include "cpu/renderer.hpp"

namespace augmill {

// `worker` counts from 0, and spreads the workers over a Device's cards.
std::unique_ptr<Renderer> make_renderer(const Device& device, int worker);

}  // namespace augmill
