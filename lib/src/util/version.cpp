#include "augmill/version.hpp"

namespace augmill {

std::string_view version() { return AUGMILL_VERSION; }

}  // namespace augmill
