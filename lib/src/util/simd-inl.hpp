// What all vector kernels share: names for whole vectors, and the instructions that Highway 1.0 lacks, each with a
// portable twin. A "block" is 128 bits of a vector. Highway includes this once for each target, so the guard toggles.
#if defined(AUGMILL_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef AUGMILL_SIMD_INL
#undef AUGMILL_SIMD_INL
#else
#define AUGMILL_SIMD_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#undef AUGMILL_X86
#if HWY_TARGET == HWY_AVX3_DL
#define AUGMILL_X86(instruction) _mm512_##instruction
#elif HWY_TARGET == HWY_AVX2
#define AUGMILL_X86(instruction) _mm256_##instruction
#elif HWY_TARGET == HWY_SSE4
#define AUGMILL_X86(instruction) _mm_##instruction
#endif

// For helpers that the fallback target turns into long scalar code. Inlining them there takes minutes to compile.
#undef AUGMILL_VECTOR_INLINE
#if HWY_TARGET == HWY_EMU128
#define AUGMILL_VECTOR_INLINE inline HWY_NOINLINE
#else
#define AUGMILL_VECTOR_INLINE HWY_INLINE
#endif

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> df;
inline constexpr hn::ScalableTag<std::uint64_t> du64;
inline constexpr hn::ScalableTag<std::int32_t> d32;
inline constexpr hn::ScalableTag<std::uint32_t> du32;
inline constexpr hn::ScalableTag<std::int16_t> d16;
inline constexpr hn::ScalableTag<std::uint16_t> du16;
inline constexpr hn::ScalableTag<std::uint8_t> d8;
using Floats = hn::Vec<decltype(df)>;
using Ints = hn::Vec<decltype(d32)>;
using Shorts = hn::Vec<decltype(d16)>;
using UnsignedShorts = hn::Vec<decltype(du16)>;
using Octets = hn::Vec<decltype(d8)>;

// A vector has as many 32-bit lanes as RGBX pixels.
inline constexpr std::ptrdiff_t lanes = hn::MaxLanes(df);
inline constexpr std::ptrdiff_t short_lanes = 2 * lanes;
inline constexpr std::ptrdiff_t vector_blocks = lanes / 4;

HWY_INLINE Ints load_pixels(const std::uint8_t* row, std::ptrdiff_t x) {
  return hn::BitCast(d32, hn::LoadU(d8, row + 4 * x));
}

HWY_INLINE void store_pixels(Ints pixels, std::uint8_t* row, std::ptrdiff_t x) {
  hn::StoreU(hn::BitCast(d8, pixels), d8, row + 4 * x);
}

// Red and blue, or green and X, each in 16 bits.
HWY_INLINE Shorts even_bytes(Ints pixels) { return hn::And(hn::BitCast(d16, pixels), hn::Set(d16, 0xff)); }
HWY_INLINE Shorts odd_bytes(Ints pixels) { return hn::BitCast(d16, hn::ShiftRight<8>(hn::BitCast(du16, pixels))); }

HWY_INLINE Shorts short_pairs(int even, int odd) {
  return hn::BitCast(d16, hn::Set(du32, static_cast<std::uint32_t>(odd) << 16 | static_cast<std::uint16_t>(even)));
}

// 0, 1, 2 and so on. Highway's Iota is a loop over the lanes, unless the compiler vectorises it.
template <class D>
HWY_INLINE hn::Vec<D> lane_numbers(D d) {
  HWY_ALIGN static constexpr auto numbers = [] {
    std::array<hn::TFromD<D>, hn::MaxLanes(D{})> all{};
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<hn::TFromD<D>>(i);
    return all;
  }();
  return hn::Load(d, numbers.data());
}

// A bit for each byte, from the lowest.
HWY_INLINE std::uint64_t equal_bytes(Octets a, Octets b) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(d8, hn::Eq(a, b), reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

// Rearranges the bytes of each block. An index of 0x80 gives zero.
using ByteOrder = std::array<std::uint8_t, 16>;
template <class V>
AUGMILL_VECTOR_INLINE V shuffle_bytes(V bytes, const ByteOrder& order) {
  HWY_ALIGN const ByteOrder aligned = order;
  return hn::BitCast(hn::DFromV<V>{},
                     hn::TableLookupBytesOr0(hn::BitCast(d8, bytes), hn::LoadDup128(d8, aligned.data())));
}

// a[2i] * b[2i] + a[2i + 1] * b[2i + 1].
AUGMILL_VECTOR_INLINE Ints dot_pairs(Shorts a, Shorts b) {
#ifdef AUGMILL_X86
  return Ints{AUGMILL_X86(madd_epi16)(a.raw, b.raw)};
#else
  const Ints x = hn::BitCast(d32, a), y = hn::BitCast(d32, b);
  return hn::Add(hn::Mul(hn::ShiftRight<16>(hn::ShiftLeft<16>(x)), hn::ShiftRight<16>(hn::ShiftLeft<16>(y))),
                 hn::Mul(hn::ShiftRight<16>(x), hn::ShiftRight<16>(y)));
#endif
}

// The same of unsigned and signed bytes. The sums must fit in 16 bits.
AUGMILL_VECTOR_INLINE Shorts dot_byte_pairs(Ints unsigned_bytes, Ints signed_bytes) {
#ifdef AUGMILL_X86
  return Shorts{AUGMILL_X86(maddubs_epi16)(unsigned_bytes.raw, signed_bytes.raw)};
#else
  const Shorts pairs = hn::BitCast(d16, signed_bytes);
  return hn::Add(hn::Mul(even_bytes(unsigned_bytes), hn::ShiftRight<8>(hn::ShiftLeft<8>(pairs))),
                 hn::Mul(odd_bytes(unsigned_bytes), hn::ShiftRight<8>(pairs)));
#endif
}

// Halves the width of the lanes, with saturation. Each block holds that block of `a`, then that of `b`.
AUGMILL_VECTOR_INLINE Shorts pack_blocks(Ints a, Ints b) {
#ifdef AUGMILL_X86
  return Shorts{AUGMILL_X86(packs_epi32)(a.raw, b.raw)};
#else
  constexpr hn::Half<decltype(d16)> half;
  return hn::Combine(d16, hn::DemoteTo(half, b), hn::DemoteTo(half, a));
#endif
}

AUGMILL_VECTOR_INLINE Octets pack_blocks(Shorts a, Shorts b) {
#ifdef AUGMILL_X86
  return Octets{AUGMILL_X86(packus_epi16)(a.raw, b.raw)};
#else
  constexpr hn::Half<decltype(d8)> half;
  return hn::Combine(d8, hn::DemoteTo(half, b), hn::DemoteTo(half, a));
#endif
}

// Moves 64-bit lane `i * Stride`, counted round and round the vector, to lane i.
template <int Stride, class V>
HWY_INLINE V stride_through(V vector) {
  if constexpr (vector_blocks == 1) {
    return vector;
  } else {
    HWY_ALIGN static constexpr auto order = [] {
      std::array<std::int32_t, lanes> from{};
      for (int i = 0; i < lanes; ++i)
        from[i] = 2 * (i / 2 * Stride % (lanes / 2) + i / 2 * Stride / (lanes / 2)) + i % 2;
      return from;
    }();
    return hn::BitCast(hn::DFromV<V>{},
                       hn::TableLookupLanes(hn::BitCast(d32, vector), hn::SetTableIndices(d32, order.data())));
  }
}

// Like pack_blocks, but all of `a` comes before all of `b`.
template <class V>
HWY_INLINE auto pack_in_order(V a, V b) {
  return stride_through<2>(pack_blocks(a, b));
}

// Stores a[0], b[0], a[1], b[1] and so on: two vectors.
AUGMILL_VECTOR_INLINE void store_interleaved(Shorts a, Shorts b, void* out) {
  a = stride_through<vector_blocks>(a);
  b = stride_through<vector_blocks>(b);
  hn::StoreU(hn::BitCast(d8, hn::InterleaveLower(d16, a, b)), d8, static_cast<std::uint8_t*>(out));
  hn::StoreU(hn::BitCast(d8, hn::InterleaveUpper(d16, a, b)), d8, static_cast<std::uint8_t*>(out) + 4 * lanes);
}

// Block i comes from `from[i] + offset`.
template <class D>
HWY_INLINE hn::Vec<D> load_blocks(D d, const std::int16_t* const* from, std::ptrdiff_t offset) {
  if constexpr (hn::MaxLanes(D{}) == 8) {
    return hn::LoadU(d, *from + offset);
  } else {
    constexpr hn::Half<D> half;
    return hn::Combine(d, load_blocks(half, from + hn::MaxLanes(half) / 8, offset), load_blocks(half, from, offset));
  }
}

// Block i goes to `to[i] + offset`, in that order.
template <class D>
HWY_INLINE void store_blocks(hn::Vec<D> vector, D d, std::int16_t* const* to, std::ptrdiff_t offset) {
  if constexpr (hn::MaxLanes(D{}) == 8) {
    hn::StoreU(vector, d, *to + offset);
  } else {
    constexpr hn::Half<D> half;
    store_blocks(hn::LowerHalf(half, vector), half, to, offset);
    store_blocks(hn::UpperHalf(half, vector), half, to + hn::MaxLanes(half) / 8, offset);
  }
}

}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
