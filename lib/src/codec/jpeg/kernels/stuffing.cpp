#include "codec/jpeg/kernels/stuffing.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codec/jpeg/kernels/stuffing.cpp"
#include <hwy/foreach_target.h>

#include "util/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {
namespace {

// One comes every hundred bytes or so, which is too soon for memchr and memcpy to pay for their calls.
std::size_t copy_until_ff(const std::uint8_t* from, std::size_t most, std::uint8_t* to) {
  std::size_t at = 0;
  for (; at + 64 <= most; at += 64) {
    std::uint64_t found = 0;
    for (std::ptrdiff_t i = 0; i < 64; i += 4 * lanes) {
      const Octets bytes = hn::LoadU(d8, from + at + i);
      hn::StoreU(bytes, d8, to + at + i);
      found |= equal_bytes(bytes, hn::Set(d8, 0xFF)) << i;
    }
    if (found != 0) return at + __builtin_ctzll(found);
  }
  for (; at < most && from[at] != 0xFF; ++at) to[at] = from[at];
  return at;
}

}  // namespace
}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace augmill::kernels {

HWY_EXPORT(copy_until_ff);
std::size_t copy_until_ff(const std::uint8_t* from, std::size_t most, std::uint8_t* to) {
  return HWY_DYNAMIC_DISPATCH(copy_until_ff)(from, most, to);
}

}  // namespace augmill::kernels
#endif
