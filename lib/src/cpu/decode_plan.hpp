#pragma once

#include <string>

#include "codec/codec.hpp"
#include "cpu/execute.hpp"
#include "plan/plan.hpp"
#include "plan/revision.hpp"

namespace augmill {

// How the CPU makes one output: what it decodes, and the Plan that starts from there.
struct DecodePlan {
  DecodeRegion window;
  Plan plan;
  Precision precision = Precision::exact;
};

// `drawn` starts from the EXIF-oriented image. An exact decoding decodes all of it, and merges nothing.
DecodePlan plan_decoding(const EncodedImage& source, const Plan& drawn, bool exact,
                         Revision revision = Revision::latest);

// The two rules that hand work to the decoder. Each takes a DecodePlan that decodes the whole image at some scale.
DecodePlan decode_reduced(DecodePlan decoding, Scales scales);
DecodePlan decode_region(DecodePlan decoding);

std::string describe(const DecodePlan& decoding);

}  // namespace augmill
