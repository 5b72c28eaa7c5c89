// What the forward and the inverse DCT share. Eight vectors hold one 8x8 block in each 128 bits, so every shuffle stays
// within 128 bits, and the code is the same at all widths. Highway includes this once for each target.
#if defined(AUGMILL_DCT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef AUGMILL_DCT_INL
#undef AUGMILL_DCT_INL
#else
#define AUGMILL_DCT_INL
#endif

#include "codec/jpeg/tables.hpp"
#include "util/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {

// NOLINTNEXTLINE(*-avoid-c-arrays): std::array's constructor is not compiled for the target, which NEON requires.
using Rows = Shorts[8];

AUGMILL_VECTOR_INLINE void transpose(Rows& rows) {
  const auto exchange = [&](auto d, int distance) HWY_ATTR {
    Rows next;
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      const int group = i / distance * 2 * distance, member = i % distance;
      const auto a = hn::BitCast(d, rows[group + member]), b = hn::BitCast(d, rows[group + member + distance]);
      next[group + 2 * member] = hn::BitCast(d16, hn::InterleaveLower(d, a, b));
      next[group + 2 * member + 1] = hn::BitCast(d16, hn::InterleaveUpper(d, a, b));
    }
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) rows[i] = next[i];
  };
  exchange(d16, 1);
  exchange(d32, 2);
  exchange(du64, 4);
}

// For each of a block's 64 entries, the entry that it is taken from; 64 or more gives zero.
using Permutation = std::array<std::uint8_t, 64>;

// Row `To` of a permuted block: a shuffle of each row that contributes to it.
template <Permutation Sources, int To, int From = 0>
HWY_INLINE Shorts permuted_row(const Rows& rows) {
  if constexpr (From == 8) {
    return hn::Zero(d16);
  } else {
    static constexpr ByteOrder order = [] {
      ByteOrder bytes{};
      for (int i = 0; i < 16; ++i) {
        const int source = Sources[8 * To + i / 2];
        bytes[i] = source / 8 == From ? source % 8 * 2 + i % 2 : 0x80;
      }
      return bytes;
    }();
    const Shorts rest = permuted_row<Sources, To, From + 1>(rows);
    if constexpr (std::ranges::min(order) == 0x80)
      return rest;
    else
      return hn::Or(rest, shuffle_bytes(rows[From], order));
  }
}

template <Permutation Sources, int To = 0>
HWY_INLINE void permute(const Rows& from, Rows& to) {
  to[To] = permuted_row<Sources, To>(from);
  if constexpr (To < 7) permute<Sources, To + 1>(from, to);
}

// The accurate integer DCT of libjpeg has no rounding inside a pass, so its butterflies multiply out to these weights,
// with 13 bits of fraction. The odd half is symmetric, and so serves both directions.
inline constexpr std::array<std::array<int, 4>, 4> odd_weights{
    {{11363, 9633, 6437, 2260}, {9633, -2259, -11362, -6436}, {6437, -11362, 2261, 9633}, {2260, -6436, 9633, -11363}}};
inline constexpr std::array<std::array<int, 2>, 2> even_weights{{{10703, 4433}, {4433, -10704}}};

// Eight 32-bit values for each block.
struct Wide {
  Ints low, high;
};

HWY_INLINE Wide plus(const Wide& a, const Wide& b) { return {hn::Add(a.low, b.low), hn::Add(a.high, b.high)}; }
HWY_INLINE Wide minus(const Wide& a, const Wide& b) { return {hn::Sub(a.low, b.low), hn::Sub(a.high, b.high)}; }

AUGMILL_VECTOR_INLINE Wide weighted(Shorts a, int a_weight, Shorts b, int b_weight) {
  const Shorts weights = short_pairs(a_weight, b_weight);
  return {dot_pairs(hn::InterleaveLower(d16, a, b), weights), dot_pairs(hn::InterleaveUpper(d16, a, b), weights)};
}

HWY_INLINE Wide odd_part(int i, Shorts a, Shorts b, Shorts c, Shorts d) {
  const auto& weights = odd_weights[i];
  return plus(weighted(a, weights[0], b, weights[1]), weighted(c, weights[2], d, weights[3]));
}

// What makes `shifted<Bits>` round.
template <int Bits>
HWY_INLINE Wide rounding() {
  return {hn::Set(d32, 1 << (Bits - 1)), hn::Set(d32, 1 << (Bits - 1))};
}

template <int Bits>
HWY_INLINE Shorts shifted(const Wide& values) {
  return pack_blocks(hn::ShiftRight<Bits>(values.low), hn::ShiftRight<Bits>(values.high));
}

}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
