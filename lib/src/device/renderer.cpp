#include "device/renderer.hpp"

#include "cpu/cpu_renderer.hpp"

namespace augmill {

std::unique_ptr<Renderer> make_renderer(const Device& /*device*/, int /*worker*/) { return make_cpu_renderer(); }

std::vector<std::string> warnings_of(const Device& /*device*/) { return {}; }

}  // namespace augmill
