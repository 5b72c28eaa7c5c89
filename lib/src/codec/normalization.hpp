#pragma once

#include <fmt/core.h>

#include <vector>

#include "augmill/error.hpp"
#include "augmill/options.hpp"

namespace augmill {

// What becomes of one channel of a float32 array, once it runs from 0 to 1.
struct Normalization {
  float mean = 0, deviation = 1;
  [[nodiscard]] float operator()(float sample) const { return (sample - mean) / deviation; }
};

// Throws InputError unless the options have one value for all channels, or one for each.
inline Normalization normalization_of(const WriteOptions& options, int channel, int channels) {
  const auto entry = [&](const std::vector<double>& values, const char* key, float usual) {
    if (values.size() > 1 && std::ssize(values) != channels)
      throw InputError{fmt::format("output.{} has {} values, and the image has {} channel{}: see input.mode", key,
                                   values.size(), channels, channels == 1 ? "" : "s")};
    return values.empty() ? usual : static_cast<float>(values[values.size() == 1 ? 0 : channel]);
  };
  return {entry(options.mean, "mean", 0), entry(options.std, "std", 1)};
}

}  // namespace augmill
