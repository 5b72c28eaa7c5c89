#include "machine.hpp"

// Part of each library of operators. The vendor does not support libopapi.so beside libopapi_*.so in one process.

namespace {

[[gnu::constructor]] void join_family() {
  std::string& family = cann_double::machine().operator_family;
  cann_double::require(family.empty() || family == FAMILY, "one family of operator libraries is loaded");
  family = FAMILY;
}

}  // namespace
