#pragma once

#include <memory>

#include "cpu/renderer.hpp"

namespace augmill {

std::unique_ptr<Renderer> make_cpu_renderer();

}  // namespace augmill
