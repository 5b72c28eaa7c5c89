#include "machine.hpp"

// Deprecated, so only the oldest layout has it.
extern "C" int aclrtGetVersion(std::int32_t* major, std::int32_t* minor, std::int32_t* patch) {
  return cann_double::call("aclrtGetVersion", [&] { return *major = *minor = *patch = 0; });
}
