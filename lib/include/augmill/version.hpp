#pragma once

#include <string_view>

namespace augmill {

/// Of the library, as in "1.0.0".
std::string_view version();

}  // namespace augmill
