// Preloaded into a program, this tells Highway to use nothing wider than AVX2.

#include <hwy/targets.h>

namespace {

// Better targets have lower bits.
[[gnu::constructor]] void leave_out_avx512() { hwy::DisableTargets(HWY_AVX2 - 1); }

}  // namespace
