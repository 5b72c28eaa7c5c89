#pragma once

#include <string>
#include <vector>

#include "cpu/renderer.hpp"

namespace augmill {

// Notes on what the input's file has and a newly encoded output lacks.
std::vector<std::string> lost_metadata(const EncodedImage& input, const RenderResult& rendered);

}  // namespace augmill
