#pragma once

#include <string>

#include "codec/codec.hpp"
#include "plan/plan.hpp"

namespace augmill {

// How the CPU makes one output: what it decodes, and the Plan that starts from there.
struct DecodePlan {
  DecodeRegion window;
  Plan plan;
};

// `drawn` starts from the EXIF-oriented image. An exact decoding decodes all of it, and merges nothing.
DecodePlan plan_decoding(const EncodedImage& source, const Plan& drawn, bool exact);

// The two rules that hand work to the decoder. Each takes a DecodePlan that decodes the whole image at some scale.
DecodePlan decode_reduced(DecodePlan decoding);
DecodePlan decode_region(DecodePlan decoding);

std::string describe(const DecodePlan& decoding);

}  // namespace augmill
