#include "codec/png/kernels/deflate.hpp"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codec/png/kernels/deflate.cpp"
#include <hwy/foreach_target.h>

#include "util/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {
namespace {

// A bit for each of the next 64 bytes of the data that equals the one before it.
HWY_INLINE std::uint64_t repeats_at(ByteView data, std::size_t at) {
  std::uint64_t repeats = 0;
  for (std::ptrdiff_t i = 0; i < 64; i += 4 * lanes) {
    const std::uint8_t* const bytes = data.data() + at + i;
    repeats |= equal_bytes(hn::LoadU(d8, bytes), hn::LoadU(d8, bytes - 1)) << i;
  }
  return data.size() - at >= 64 ? repeats : repeats & ((std::uint64_t{1} << (data.size() - at)) - 1);
}

void find_runs(ByteView data, std::vector<ByteRun>& runs) {
  static_assert(least_run == 8);
  runs.clear();
  for (std::size_t at = 1; at < data.size();) {
    std::uint64_t starts = repeats_at(data, at);
    for (const int shift : {1, 2, 4}) starts &= starts >> shift;
    if (starts == 0) {
      at += 64 - least_run;
      continue;
    }
    const std::size_t start = at += std::countr_zero(starts);
    while (repeats_at(data, at) == ~std::uint64_t{0}) at += 64;
    at += std::countr_one(repeats_at(data, at));
    runs.push_back({start, at - start});
  }
}

void put_literals(ByteView literals, const DeflateCode& code, DeflateBits& out) {
  DeflateBits writer = out;  // A copy cannot alias the bytes, so it stays in registers.
  const std::uint8_t *next = literals.data(), *const end = next + literals.size();
  for (; end - next >= 4; next += 4) {
    std::uint64_t bits = code.bits[next[0]];
    unsigned length = code.lengths[next[0]];
    for (int i = 1; i < 4; ++i) {
      bits |= std::uint64_t{code.bits[next[i]]} << length;
      length += code.lengths[next[i]];
    }
    writer.put(bits, length);
  }
  for (; next != end; ++next) writer.put(code.bits[*next], code.lengths[*next]);
  out = writer;
}

}  // namespace
}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace augmill::kernels {

HWY_EXPORT(find_runs);
void find_runs(ByteView data, std::vector<ByteRun>& runs) { HWY_DYNAMIC_DISPATCH(find_runs)(data, runs); }

HWY_EXPORT(put_literals);
void put_literals(ByteView literals, const DeflateCode& code, DeflateBits& out) {
  HWY_DYNAMIC_DISPATCH(put_literals)(literals, code, out);
}

}  // namespace augmill::kernels
#endif
