#pragma once

#include <string>

#include "augmill/report.hpp"

namespace augmill::app {

// A table of the splits and the most frequent classes, and the first few problems of each kind.
std::string inspection_text(const Inspection& inspection);

}  // namespace augmill::app
