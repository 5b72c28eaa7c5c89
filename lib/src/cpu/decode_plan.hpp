#pragma once

#include <string>

#include "codec/codec.hpp"
#include "cpu/execute.hpp"
#include "plan/plan.hpp"

namespace augmill {

// How the CPU makes one output: what it decodes, and the Plan that starts from there.
struct DecodePlan {
  DecodeRegion window;
  Plan plan;
  Precision precision = Precision::exact;
};

// `drawn` starts from the EXIF-oriented image, and gives its shape. An exact decoding decodes the whole image, and
// merges no stages. The last two arguments are those of a file; an image in memory has the defaults.
DecodePlan plan_decoding(const Plan& drawn, bool exact, int orientation = 1, Scales scales = Scales::full);

// The two rules that hand work to the decoder. Each takes a DecodePlan that decodes the whole image at some scale.
DecodePlan decode_reduced(DecodePlan decoding, Scales scales);
DecodePlan decode_region(DecodePlan decoding);

std::string describe(const DecodePlan& decoding);

}  // namespace augmill
