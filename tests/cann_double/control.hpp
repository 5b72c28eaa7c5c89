#pragma once

#include <cstdint>
#include <map>
#include <string>

// A test double of Huawei's CANN libraries. It is never installed, and shares no code with the product.
// It aborts the process at any breach of the vendor's limits or of our own rules, because the product would hide an
// error code behind its fallback.

namespace cann_double {

// Words of the form key=value, which replace all earlier ones. A program gets them from the variable CANN_DOUBLE.
//   chip=Ascend910B4  devices=2  memory=4096 (MiB on each)
//   quirk=NAME        a convention other than the expected one; search the sources for `quirk(`
//   fail=FUNCTION     or `any`: that function's call number `at` (1) and the next, `times` (1) in all, return `status`
//   lost=1            and so does every call after that
//   report=FILE       where aclFinalize writes the counts, as JSON
void configure(const std::string& settings);

// Since the last call of either function here: the calls of each function, and "calls", "faults", "uploads",
// "uploaded bytes", "downloads", "downloaded bytes" and "launches on N".
using Counts = std::map<std::string, std::int64_t>;
Counts take_counts();

}  // namespace cann_double
