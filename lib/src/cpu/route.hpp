#pragma once

#include <string>

#include "codec/codec.hpp"
#include "plan/plan.hpp"

namespace augmill {

// How the CPU makes one output: what it decodes, and the Plan that starts from there.
struct Route {
  Window window;
  Plan plan;
};

// `drawn` starts from the upright picture. An exact route decodes all of it, and merges nothing.
Route choose_route(const Source& source, const Plan& drawn, bool exact);

// The two rules that hand work to the decoder. Each takes a Route that decodes the whole picture at some scale.
Route decode_reduced(Route route);
Route decode_region(Route route);

std::string describe(const Route& route);

}  // namespace augmill
