#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "util/bytes.hpp"

// A target may let through only the errors that its parser promises; any other exception ends the process.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}
