#pragma once

#include <string>
#include <vector>

#include "cpu/renderer.hpp"

namespace augmill {

// Warnings of what an output that is encoded anew no longer has of its input's file.
std::vector<std::string> losses_of(const EncodedImage& input, const RenderResult& rendered);

}  // namespace augmill
