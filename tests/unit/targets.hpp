#pragma once

#include <hwy/targets.h>

#include "catch.hpp"

// Calls `check` once on each vector target that the kernels are built for and this machine has.
template <class Check>
void for_each_target(const Check& check) {
  if (!AUGMILL_ALL_TARGETS) {
    check();
    return;
  }
  const struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(0); }
  } restore;
  const std::int64_t built = HWY_AVX3_DL | HWY_AVX2 | HWY_SSE4 | HWY_NEON;
  for (std::int64_t left = (hwy::SupportedTargets() & built) | HWY_EMU128; left != 0; left &= left - 1) {
    const std::int64_t target = left & -left;
    hwy::SetSupportedTargetsForTest(target);
    hwy::GetChosenTarget().Update(target);
    INFO(hwy::TargetName(target));
    check();
  }
}
