#include "codec/jpeg/kernels/inverse_dct.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codec/jpeg/kernels/inverse_dct.cpp"
#include <hwy/foreach_target.h>

#include "codec/jpeg/kernels/dct-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {
namespace {

// Undoes the zigzag for the lowest `size` frequencies each way. Each pass works down the columns, and libjpeg's first
// is the vertical one. A reduced block starts transposed instead, which saves transposing it back.
constexpr Permutation unzigzag(int size) {
  Permutation places{};
  places.fill(64);
  for (int place = 0; place < 64; ++place) {
    const int row = zigzag[place] / 8, column = zigzag[place] % 8;
    if (row < size && column < size) places[size == 8 ? 8 * row + column : 8 * column + row] = place;
  }
  return places;
}

template <int Bits>
HWY_INLINE void inverse_pass(Rows& rows) {
  const Wide sum = plus(weighted(rows[0], 8192, rows[4], 8192), rounding<Bits>());
  const Wide difference = plus(weighted(rows[0], 8192, rows[4], -8192), rounding<Bits>());
  const Wide outer = weighted(rows[2], even_weights[0][0], rows[6], even_weights[0][1]);
  const Wide inner = weighted(rows[2], even_weights[1][0], rows[6], even_weights[1][1]);
  const Shorts a = rows[1], b = rows[3], c = rows[5], d = rows[7];
  const auto butterfly = [&](int i, const Wide& even) HWY_ATTR {
    const Wide odd = odd_part(i, a, b, c, d);
    rows[i] = shifted<Bits>(plus(even, odd));
    rows[7 - i] = shifted<Bits>(minus(even, odd));
  };
  butterfly(0, plus(sum, outer));
  butterfly(3, minus(sum, outer));
  butterfly(1, plus(difference, inner));
  butterfly(2, minus(difference, inner));
}

// The weight of a frequency in a sample of a DCT of `size` points, with 15 bits of fraction.
constexpr std::int16_t reduced_weight(int size, int frequency, int sample) {
  const double angle = (2 * sample + 1) * frequency % (4 * size) * 1.5707963267948966 / size;
  double cosine = 0, term = 1;  // By its series, since std::cos is not constexpr.
  for (int power = 2; power < 60; power += 2) {
    cosine += term;
    term *= -angle * angle / (power * (power - 1));
  }
  const double weight = 16384 * (frequency == 0 ? 0.7071067811865476 : cosine);
  return static_cast<std::int16_t>(weight + (weight < 0 ? -0.5 : 0.5));
}

template <int Size>
AUGMILL_VECTOR_INLINE void reduced_pass(Rows& rows) {
  static constexpr auto weights = [] {
    std::array<std::array<std::int16_t, Size>, Size> table{};
    for (int i = 0; i < Size * Size; ++i) table[i / Size][i % Size] = reduced_weight(Size, i % Size, i / Size);
    return table;
  }();
  Rows out;
#pragma GCC unroll 4
  for (int sample = 0; 2 * sample < Size; ++sample) {
    Shorts even = hn::Zero(d16), odd = even;
#pragma GCC unroll 8
    for (int frequency = 0; frequency < Size; ++frequency) {
      const std::int16_t weight = weights[sample][frequency];
      Shorts& sum = frequency % 2 == 0 ? even : odd;
      if (weight != 0) sum = hn::Add(sum, hn::MulFixedPoint15(rows[frequency], hn::Set(d16, weight)));
    }
    out[sample] = hn::Add(even, odd);
    out[Size - 1 - sample] = hn::Sub(even, odd);
  }
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) rows[i] = i < Size ? out[i] : hn::Zero(d16);
}

constexpr int reduced_fraction_bits = 4;

template <int Size>
HWY_NOINLINE bool inverse_blocks(const BlockRow& row) {
  HWY_ALIGN std::array<std::int16_t, 64> factors{};
  for (int y = 0; y < Size; ++y)
    for (int x = 0; x < Size; ++x) {
      const int factor = (*row.quantisation)[Size == 8 ? 8 * y + x : 8 * x + y];
      factors[8 * y + x] = static_cast<std::int16_t>(Size == 8 ? factor : factor << reduced_fraction_bits);
    }

  const auto [mcus, across, quantisation, samples, stride] = row;
  const int count = mcus.count * across, log_across = across - 1;
  Shorts out_of_range = hn::Zero(d16);
  for (int first = 0; first < count; first += vector_blocks) {
    std::array<const std::int16_t*, vector_blocks> blocks{};
    std::array<std::int16_t*, vector_blocks> targets{};
    for (int i = 0; i < vector_blocks; ++i) {
      const int block = std::min(first + i, count - 1);
      blocks[i] = mcus.coefficients + (block >> log_across) * mcus.stride + 64 * (block & log_across);
      targets[i] = samples + (first + i) * Size;
    }
    Rows coefficients, rows;
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) coefficients[i] = load_blocks(d16, blocks.data(), 8 * i);
    permute<unzigzag(Size)>(coefficients, rows);
#pragma GCC unroll 8
    for (int y = 0; y < Size; ++y) rows[y] = hn::Mul(rows[y], hn::LoadDup128(d16, &factors[8 * y]));

    if constexpr (Size == 8) {
      inverse_pass<11>(rows);
#pragma GCC unroll 8
      for (const Shorts values : rows) out_of_range = hn::Or(out_of_range, hn::Add(values, hn::Set(d16, 0x4000)));
      transpose(rows);
      inverse_pass<18>(rows);
      transpose(rows);
    } else {
      reduced_pass<Size>(rows);
      transpose(rows);
      reduced_pass<Size>(rows);
    }

#pragma GCC unroll 8
    for (int y = 0; y < Size; ++y) {
      const Shorts whole =
          Size == 8 ? rows[y] : hn::MulFixedPoint15(rows[y], hn::Set(d16, 0x8000 >> reduced_fraction_bits));
      const Shorts clipped = hn::Min(hn::Max(whole, hn::Set(d16, -128)), hn::Set(d16, 127));
      if constexpr (Size == 8)
        hn::StoreU(clipped, d16, targets[0] + y * stride);
      else
        store_blocks(clipped, d16, targets.data(), y * stride);
    }
  }
  return hn::AllFalse(d16, hn::Lt(out_of_range, hn::Zero(d16)));
}

bool inverse_dct(const BlockRow& row, int size) {
  constexpr std::array by_size{inverse_blocks<1>, inverse_blocks<2>, inverse_blocks<3>, inverse_blocks<4>,
                               inverse_blocks<5>, inverse_blocks<6>, inverse_blocks<7>, inverse_blocks<8>};
  return by_size[size - 1](row);
}

void upsample_row(const std::int16_t* near, const std::int16_t* far, bool doubles_rows, int width, std::int16_t* out) {
  // libjpeg rounds the two halves differently, and again differently if only the columns are doubled.
  const Shorts left_bias = hn::Set(d16, doubles_rows ? 8 : 4), right_bias = hn::Set(d16, doubles_rows ? 7 : 8);
  const Shorts three = hn::Set(d16, 3);
  const auto column = [&](std::ptrdiff_t x) HWY_ATTR {
    return hn::Add(hn::Mul(hn::LoadU(d16, near + x), three), hn::LoadU(d16, far + x));
  };
  for (std::ptrdiff_t x = 0; 2 * x < width; x += short_lanes) {
    const Shorts centre = hn::Mul(column(x), three);
    store_interleaved(hn::ShiftRight<4>(hn::Add(centre, hn::Add(column(x - 1), left_bias))),
                      hn::ShiftRight<4>(hn::Add(centre, hn::Add(column(x + 1), right_bias))), out + 2 * x);
  }
}

// libjpeg's weights are 1.402, -0.34414, -0.71414 and 1.772. Their whole parts are added apart, to fit 16 bits.
void ycbcr_to_pixels(const std::int16_t* luma, const std::int16_t* blue, const std::int16_t* red, int width,
                     std::uint8_t* out) {
  for (std::ptrdiff_t x = 0; x < width; x += short_lanes) {
    const Shorts y = hn::Add(hn::LoadU(d16, luma + x), hn::Set(d16, 128));
    const Shorts cb = hn::LoadU(d16, blue + x), cr = hn::LoadU(d16, red + x);
    const Shorts r = hn::Add(hn::Add(y, cr), hn::MulFixedPoint15(cr, hn::Set(d16, 13173)));
    const Shorts g = hn::Add(hn::Sub(y, cr), shifted<16>(plus(weighted(cb, -22554, cr, 18734), rounding<16>())));
    const Shorts b = hn::Add(hn::Add(y, cb), hn::MulFixedPoint15(cb, hn::Set(d16, 25297)));
    const Octets red_blue = pack_blocks(r, b), green_x = pack_blocks(g, hn::Set(d16, 255));
    store_interleaved(hn::BitCast(d16, hn::InterleaveLower(d8, red_blue, green_x)),
                      hn::BitCast(d16, hn::InterleaveUpper(d8, red_blue, green_x)), out + 4 * x);
  }
}

void luma_to_pixels(const std::int16_t* luma, int width, std::uint8_t* out) {
  for (std::ptrdiff_t x = 0; x < width; x += short_lanes) {
    const Shorts y = hn::Add(hn::LoadU(d16, luma + x), hn::Set(d16, 128)), twice = hn::Or(y, hn::ShiftLeft<8>(y));
    store_interleaved(twice, twice, out + 4 * x);
  }
}

}  // namespace
}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace augmill::kernels {

HWY_EXPORT(inverse_dct);
bool inverse_dct(const BlockRow& row, int size) { return HWY_DYNAMIC_DISPATCH(inverse_dct)(row, size); }

HWY_EXPORT(upsample_row);
void upsample_row(const std::int16_t* near, const std::int16_t* far, bool doubles_rows, int width, std::int16_t* out) {
  HWY_DYNAMIC_DISPATCH(upsample_row)(near, far, doubles_rows, width, out);
}

HWY_EXPORT(ycbcr_to_pixels);
void ycbcr_to_pixels(const std::int16_t* luma, const std::int16_t* blue, const std::int16_t* red, int width,
                     std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(ycbcr_to_pixels)(luma, blue, red, width, out);
}

HWY_EXPORT(luma_to_pixels);
void luma_to_pixels(const std::int16_t* luma, int width, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(luma_to_pixels)(luma, width, out);
}

}  // namespace augmill::kernels
#endif
