#pragma once

#include <string>

#include "augmill/inspect.hpp"

namespace augmill::app {

// A table of the splits and the most frequent classes, and the first few problems of each kind.
std::string inspection_text(const Inspection& inspection);

// One object, with everything.
std::string inspection_json(const Inspection& inspection);

}  // namespace augmill::app
