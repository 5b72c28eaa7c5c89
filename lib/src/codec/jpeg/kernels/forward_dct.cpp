#include "codec/jpeg/kernels/forward_dct.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codec/jpeg/kernels/forward_dct.cpp"
#include <hwy/foreach_target.h>

#include "codec/jpeg/kernels/dct-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {
namespace {

// Samples less 128.
using PlaneRow = std::array<std::int16_t, tile_width>;
struct Planes {
  std::array<PlaneRow, 16> luma;
  std::array<PlaneRow, 8> blue, red;
};

struct YCbCr {
  Ints luma, blue, red;
};

// libjpeg's weights sum to 1 for luma and to 0 for chroma, so G - R and G - B are all that needs multiplying.
HWY_INLINE YCbCr to_ycbcr(Ints pixels) {
  const Ints greens = shuffle_bytes(pixels, {1, 0x80, 1, 0x80, 5, 0x80, 5, 0x80, 9, 0x80, 9, 0x80, 13, 0x80, 13, 0x80});
  const Shorts differences = hn::Sub(hn::BitCast(d16, greens), even_bytes(pixels));
  const auto mix = [&](int of_red, int of_blue, Ints offset) HWY_ATTR {
    return hn::ShiftRight<16>(hn::Add(dot_pairs(differences, short_pairs(of_red, of_blue)), offset));
  };
  const Ints green = hn::And(greens, hn::Set(d32, 0xff0000)), under_half = hn::Set(d32, 0x7fff);
  return {mix(-19595, -7471, hn::Add(green, hn::Set(d32, 0x8000 - (128 << 16)))), mix(11059, -32768, under_half),
          mix(-32768, 5329, under_half)};
}

// Averages neighbours in a row that is the sum of `Down` rows. libjpeg rounds up and down by turns.
template <int Down>
HWY_INLINE void halve(const PlaneRow& sums, int width, PlaneRow& out) {
  const Shorts ones = hn::Set(d16, 1), bias = short_pairs(Down - 1, Down);
  for (std::ptrdiff_t x = 0; x < width; x += 2 * short_lanes) {
    const Shorts pairs =
        pack_in_order(dot_pairs(hn::Load(d16, &sums[x]), ones), dot_pairs(hn::Load(d16, &sums[x + short_lanes]), ones));
    hn::Store(hn::ShiftRight<Down>(hn::Add(pairs, bias)), d16, &out[x / 2]);
  }
}

template <int Across, int Down>
HWY_INLINE void split_colors(const Pixels& tile, Planes& planes) {
  const int groups = (tile.size.height + Down - 1) / Down;
  const int width = (tile.size.width + Across * short_lanes - 1) & -(Across * short_lanes);
  for (int group = 0; group < groups; ++group) {
    HWY_ALIGN PlaneRow blue_sums, red_sums;
    PlaneRow &blue = Across == 1 ? planes.blue[group] : blue_sums, &red = Across == 1 ? planes.red[group] : red_sums;
    const std::array rows{tile.row(Down * group), tile.row(std::min(Down * group + 1, tile.size.height - 1))};
    for (std::ptrdiff_t x = 0; x < width; x += short_lanes) {
      YCbCr left = to_ycbcr(load_pixels(rows[0], x)), right = to_ycbcr(load_pixels(rows[0], x + lanes));
      hn::Store(pack_in_order(left.luma, right.luma), d16, &planes.luma[Down * group][x]);
      if constexpr (Down == 2) {
        const YCbCr a = to_ycbcr(load_pixels(rows[1], x)), b = to_ycbcr(load_pixels(rows[1], x + lanes));
        left = {a.luma, hn::Add(left.blue, a.blue), hn::Add(left.red, a.red)};
        right = {b.luma, hn::Add(right.blue, b.blue), hn::Add(right.red, b.red)};
        hn::Store(pack_in_order(left.luma, right.luma), d16, &planes.luma[2 * group + 1][x]);
      }
      hn::Store(pack_in_order(left.blue, right.blue), d16, &blue[x]);
      hn::Store(pack_in_order(left.red, right.red), d16, &red[x]);
    }
    if constexpr (Across == 2) {
      halve<Down>(blue_sums, width, planes.blue[group]);
      halve<Down>(red_sums, width, planes.red[group]);
    }
  }
  // Below the image, each plane repeats its own last row.
  for (int y = Down * groups; y < 8 * Down; ++y) planes.luma[y] = planes.luma[y - 1];
  for (int y = groups; y < 8; ++y) {
    planes.blue[y] = planes.blue[y - 1];
    planes.red[y] = planes.red[y - 1];
  }
}

// A DCT down the columns. The first pass gains two bits of fraction, and the second drops them.
template <bool First>
HWY_INLINE void forward_pass(Rows& rows) {
  constexpr int bits = First ? 11 : 15;
  const auto sum = [&](int i) HWY_ATTR { return hn::Add(rows[i], rows[7 - i]); };
  const auto difference = [&](int i) HWY_ATTR { return hn::Sub(rows[i], rows[7 - i]); };
  const auto rescaled = [](Shorts values) HWY_ATTR {
    return First ? hn::ShiftLeft<2>(values) : hn::ShiftRight<2>(hn::Add(values, hn::Set(d16, 2)));
  };
  const Shorts a = difference(0), b = difference(1), c = difference(2), d = difference(3);
  const Shorts outer = hn::Add(sum(0), sum(3)), inner = hn::Add(sum(1), sum(2));
  const Shorts outer_slope = hn::Sub(sum(0), sum(3)), inner_slope = hn::Sub(sum(1), sum(2));
  rows[0] = rescaled(hn::Add(outer, inner));
  rows[4] = rescaled(hn::Sub(outer, inner));
#pragma GCC unroll 2
  for (int i = 0; i < 2; ++i) {
    const Wide even = weighted(outer_slope, even_weights[i][0], inner_slope, even_weights[i][1]);
    rows[2 + 4 * i] = shifted<bits>(plus(even, rounding<bits>()));
  }
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) rows[2 * i + 1] = shifted<bits>(plus(odd_part(i, a, b, c, d), rounding<bits>()));
}

HWY_INLINE Shorts quantise(Shorts values, const Divisors& by, int row) {
  const auto of = [&](const auto& table) HWY_ATTR { return hn::LoadDup128(du16, &table[8 * row]); };
  const UnsignedShorts rounded = hn::Add(hn::BitCast(du16, hn::Abs(values)), of(by.half));
  const Shorts quotient = hn::BitCast(d16, hn::MulHigh(hn::MulHigh(rounded, of(by.reciprocal)), of(by.scale)));
  const Shorts sign = hn::ShiftRight<15>(values);
  return hn::Sub(hn::Xor(quotient, sign), sign);
}

// One row of blocks of one plane. Each MCU has `1 << log_across` of them, side by side.
void transform_blocks(const PlaneRow* plane, int count, const Divisors& divisors, int log_across, int mcu_blocks,
                      std::int16_t* out) {
  for (int first = 0; first < count; first += vector_blocks) {
    Rows rows, coefficients;
    for (int y = 0; y < 8; ++y) rows[y] = hn::Load(d16, &plane[y][8 * first]);
    transpose(rows);
    forward_pass<true>(rows);
    transpose(rows);
    forward_pass<false>(rows);
#pragma GCC unroll 8
    for (int y = 0; y < 8; ++y) rows[y] = quantise(rows[y], divisors, y);
    permute<zigzag>(rows, coefficients);

    std::array<std::int16_t*, vector_blocks> blocks{};
    for (int i = first; std::int16_t*& block : blocks) {
      block = out + 64 * ((i >> log_across) * mcu_blocks + (i & log_across));
      ++i;
    }
#pragma GCC unroll 8
    for (int y = 0; y < 8; ++y) store_blocks(coefficients[y], d16, blocks.data(), 8 * y);
  }
}

void transform_tile(Pixels tile, McuShape shape, const std::array<Divisors, 2>& divisors, std::int16_t* blocks) {
  HWY_ALIGN Planes planes;
  if (shape.down == 2)
    split_colors<2, 2>(tile, planes);
  else if (shape.across == 2)
    split_colors<2, 1>(tile, planes);
  else
    split_colors<1, 1>(tile, planes);

  const int columns = tile.size.width / 8, mcus = columns / shape.across, stride = shape.blocks();
  for (int row = 0; row < shape.down; ++row)
    transform_blocks(&planes.luma[8 * row], columns, divisors[0], shape.across - 1, stride, blocks + 128 * row);
  if (!shape.color) return;
  transform_blocks(planes.blue.data(), mcus, divisors[1], 0, stride, blocks + 64 * (stride - 2));
  transform_blocks(planes.red.data(), mcus, divisors[1], 0, stride, blocks + 64 * (stride - 1));
}

bool is_flat(Pixels tile) {
  const Ints first = hn::Set(d32, hn::GetLane(load_pixels(tile.data, 0)));
  for (int y = 0; y < tile.size.height; ++y) {
    Ints differences = hn::Zero(d32);
    for (std::ptrdiff_t x = 0; x < tile_width; x += lanes)
      differences = hn::Or(differences, hn::Xor(first, load_pixels(tile.row(y), x)));
    if (!hn::AllTrue(d32, hn::Eq(hn::ShiftLeft<8>(differences), hn::Zero(d32)))) return false;
  }
  return true;
}

}  // namespace
}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace augmill::kernels {

HWY_EXPORT(transform_tile);
void transform_tile(Pixels tile, McuShape shape, const std::array<Divisors, 2>& divisors, std::int16_t* blocks) {
  HWY_DYNAMIC_DISPATCH(transform_tile)(tile, shape, divisors, blocks);
}

HWY_EXPORT(is_flat);
bool is_flat(Pixels tile) { return HWY_DYNAMIC_DISPATCH(is_flat)(tile); }

}  // namespace augmill::kernels
#endif
