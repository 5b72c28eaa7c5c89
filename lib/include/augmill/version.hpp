#pragma once

#include <string_view>

namespace augmill {

/// Returns the library's version, such as "1.0.0".
std::string_view version();

}  // namespace augmill
