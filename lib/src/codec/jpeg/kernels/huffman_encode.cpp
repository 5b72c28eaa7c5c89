#include "codec/jpeg/kernels/huffman_encode.hpp"

#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codec/jpeg/kernels/huffman_encode.cpp"
#include <hwy/foreach_target.h>

#include "util/simd-inl.hpp"

// A loop over each block's coefficients would end where no branch predictor expects. So the coefficients to be coded
// are first listed for a whole tile, and the later loops run over that list, heedless of blocks.

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {
namespace {

using TileList = std::array<std::int16_t, 64 * most_tile_blocks + 64>;

#if HWY_TARGET != HWY_AVX3_DL
// For each set of eight 16-bit lanes, the shuffle that moves them to the front.
alignas(16) constexpr auto compressions = [] {
  std::array<ByteOrder, 256> orders{};
  for (int set = 0; set < 256; ++set)
    for (int byte = 0, kept = 0; byte < 16; ++byte)
      if ((set >> byte / 2 & 1) != 0) orders[set][kept++] = byte;
  return orders;
}();
#endif

// Lists the first, the last and the nonzero coefficients, with their places counted from `base`. Returns how many.
HWY_INLINE std::size_t list_block(const std::int16_t* block, std::int16_t base, std::int16_t* values,
                                  std::int16_t* places) {
  std::size_t count = 0;
#if HWY_TARGET == HWY_AVX3_DL
  for (int at = 0; at < 64; at += 32) {
    const Shorts some = hn::LoadU(d16, block + at);
    const auto kept = hn::Or(hn::Ne(some, hn::Zero(d16)), hn::Eq(lane_numbers(d16), hn::Set(d16, at == 0 ? 0 : 31)));
    hn::StoreU(hn::Compress(some, kept), d16, values + count);
    hn::StoreU(hn::Compress(hn::Add(lane_numbers(d16), hn::Set(d16, base + at)), kept), d16, places + count);
    count += hn::CountTrue(d16, kept);
  }
#else
  std::uint64_t zeros = 0;
  for (std::ptrdiff_t at = 0; at < 64; at += 2 * short_lanes) {
    const Octets sizes =
        pack_in_order(hn::Abs(hn::LoadU(d16, block + at)), hn::Abs(hn::LoadU(d16, block + at + short_lanes)));
    zeros |= equal_bytes(sizes, hn::Zero(d8)) << at;
  }
  const std::uint64_t kept = ~zeros | 1 | std::uint64_t{1} << 63;
  constexpr hn::Full128<std::int16_t> d;
  auto numbers = hn::Add(lane_numbers(d), hn::Set(d, base));
#pragma GCC unroll 8
  for (int at = 0; at < 64; at += 8) {
    const unsigned set = kept >> at & 0xff;
    const auto order = hn::BitCast(d, hn::Load(hn::Full128<std::uint8_t>{}, compressions[set].data()));
    hn::StoreU(hn::TableLookupBytes(hn::LoadU(d, block + at), order), d, values + count);
    hn::StoreU(hn::TableLookupBytes(numbers, order), d, places + count);
    numbers = hn::Add(numbers, hn::Set(d, 8));
    count += std::popcount(set);
  }
#endif
  return count;
}

// Turns each value into its extra bits, and finds its entry in the CodeBook. `places[-1]` is a last coefficient's.
HWY_INLINE void find_symbols(std::int16_t* values, const std::int16_t* places, std::size_t count,
                             std::int16_t* symbols) {
  const UnsignedShorts last = hn::Set(du16, 63);
  for (std::size_t at = 0; at < count; at += short_lanes) {
    const Shorts value = hn::LoadU(d16, values + at);
    UnsignedShorts mask = hn::BitCast(du16, hn::Abs(value));
    mask = hn::Or(mask, hn::ShiftRight<1>(mask));
    mask = hn::Or(mask, hn::ShiftRight<2>(mask));
    mask = hn::Or(mask, hn::ShiftRight<4>(mask));
    mask = hn::Or(mask, hn::ShiftRight<8>(mask));
    hn::StoreU(hn::And(hn::Add(value, hn::ShiftRight<15>(value)), hn::BitCast(d16, mask)), d16, values + at);

    // At a block's start the difference is negative, which the minimum makes CodeBook::dc_run.
    const UnsignedShorts place = hn::BitCast(du16, hn::LoadU(d16, places + at));
    const UnsignedShorts before = hn::BitCast(du16, hn::LoadU(d16, places + at - 1));
    const UnsignedShorts run =
        hn::Min(hn::Sub(hn::And(place, last), hn::Add(hn::And(before, last), hn::Set(du16, 1))), last);
    hn::StoreU(hn::BitCast(d16, hn::Or3(hn::AndNot(last, place), hn::ShiftLeft<4>(run), hn::PopulationCount(mask))),
               d16, symbols + at);
  }
}

// Of 1 to 56 bits.
HWY_INLINE void put(ScanBits& out, std::uint64_t bits, unsigned length) {
  out.pending = out.pending << length | bits;
  out.count += length;
  const std::uint64_t word = __builtin_bswap64(out.pending << (-out.count & 63));
  std::memcpy(out.next, &word, sizeof word);
  out.next += out.count / 8;
  out.count %= 8;
}

HWY_NOINLINE void put_symbols(const std::int16_t* symbols, const std::int16_t* extras, std::size_t count,
                              const CodeBook& book, ScanBits& scan) {
  ScanBits out = scan;  // A copy cannot alias the bytes, so it stays in registers.
  const auto length_of = [&](std::size_t i) -> unsigned { return book.lengths[symbols[i]]; };
  const auto bits_of = [&](std::size_t i) { return book.codes[symbols[i]] | static_cast<std::uint16_t>(extras[i]); };
  const auto put_one = [&](std::size_t i) HWY_ATTR {
    if (length_of(i) > 32) put(out, bits_of(i) >> 32, length_of(i) - 32);
    put(out, bits_of(i) & 0xffffffff, std::min(length_of(i), 32U));
  };
  std::size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    const unsigned second = length_of(i + 1), third = length_of(i + 2), fourth = length_of(i + 3);
    const unsigned length = length_of(i) + second + third + fourth;
    if (length <= 56) [[likely]] {
      put(out, ((bits_of(i) << second | bits_of(i + 1)) << third | bits_of(i + 2)) << fourth | bits_of(i + 3), length);
    } else {
#pragma GCC unroll 1
      for (std::size_t j = i; j < i + 4; ++j) put_one(j);
    }
  }
  for (; i < count; ++i) put_one(i);
  scan = out;
}

void encode_blocks(const std::int16_t* blocks, int mcus, McuShape shape, bool dc_only, const CodeBook& book,
                   ScanBits& out) {
  HWY_ALIGN TileList values, place_memory, symbols;
  std::int16_t* const places = &place_memory[short_lanes];
  places[-1] = 63;
  std::size_t count = 0;
  for (int mcu = 0; mcu < mcus; ++mcu)
    for (int i = 0; i < shape.blocks(); ++i, blocks += 64) {
      const auto base = static_cast<std::int16_t>(CodeBook::index(i < shape.luma_blocks() ? 0 : 1, 0, 0));
      if (dc_only) {
        values[count] = blocks[0];
        places[count++] = base;
        values[count] = 0;
        places[count++] = static_cast<std::int16_t>(base + 63);
      } else {
        count += list_block(blocks, base, &values[count], places + count);
      }
    }
  find_symbols(values.data(), places, count, symbols.data());
  put_symbols(symbols.data(), values.data(), count, book, out);
}

}  // namespace
}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace augmill::kernels {

HWY_EXPORT(encode_blocks);
void encode_blocks(const std::int16_t* blocks, int mcus, McuShape shape, bool dc_only, const CodeBook& book,
                   ScanBits& out) {
  HWY_DYNAMIC_DISPATCH(encode_blocks)(blocks, mcus, shape, dc_only, book, out);
}

}  // namespace augmill::kernels
#endif
