#include "cpu/kernels/fixed_sample.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/fixed_sample.cpp"
#include <hwy/foreach_target.h>

#include "util/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {
namespace {

constexpr std::int32_t one = 1 << 16;

struct Points {
  Ints x, y;
};

// The 8 bytes of a pixel and its right-hand neighbour, for the first two of every four indices. On AMD this takes half
// the time of a gather instruction; Arm has none.
HWY_INLINE Ints load_neighbours(const std::uint8_t* row, const std::uint32_t* index) {
  const auto pair = [&](int i) HWY_ATTR {
    double bytes = 0;
    std::memcpy(&bytes, row + std::size_t{4} * index[i], sizeof bytes);
    return bytes;
  };
#if HWY_TARGET == HWY_AVX3_DL || HWY_TARGET == HWY_AVX2
  // A broadcast from memory needs no shuffle unit, and nor does a blend.
  const auto four = [&](int i) HWY_ATTR {
    return _mm256_blend_pd(_mm256_blend_pd(_mm256_set1_pd(pair(i)), _mm256_set1_pd(pair(i + 1)), 2),
                           _mm256_blend_pd(_mm256_set1_pd(pair(i + 4)), _mm256_set1_pd(pair(i + 5)), 8), 12);
  };
#endif
#if HWY_TARGET == HWY_AVX3_DL
  constexpr hn::Half<decltype(d32)> half;
  using Half = hn::Vec<decltype(half)>;
  return hn::Combine(d32, Half{_mm256_castpd_si256(four(8))}, Half{_mm256_castpd_si256(four(0))});
#elif HWY_TARGET == HWY_AVX2
  return Ints{_mm256_castpd_si256(four(0))};
#else
  constexpr hn::Full128<double> d;
  return hn::BitCast(d32, hn::InterleaveLower(d, hn::Set(d, pair(0)), hn::Set(d, pair(1))));
#endif
}

// The weights need all 8 bits, so the samples are the signed side of the product, less 128.
HWY_INLINE Shorts weigh_across(Ints samples, Ints weights) {
  return dot_byte_pairs(weights, hn::Xor(samples, hn::BitCast(d32, hn::Set(d8, 128))));
}

// Two pixels in each block, in 16 bits. `Half` says which two of the four that `weights` has there.
template <int Half>
HWY_INLINE Shorts interpolate_across(const std::uint8_t* row, const std::uint32_t* index, Ints weights) {
  constexpr std::uint8_t a = 8 * Half, b = a + 4;
  const Ints across =
      shuffle_bytes(weights, {a, a + 1, a, a + 1, a, a + 1, a, a + 1, b, b + 1, b, b + 1, b, b + 1, b, b + 1});
  const Ints pairs =
      shuffle_bytes(load_neighbours(row, index + 2 * Half), {0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15});
  return weigh_across(pairs, across);
}

HWY_INLINE Shorts interpolate_down(Shorts above, Shorts below, Shorts down) {
  const Shorts fine = hn::Add(above, hn::MulFixedPoint15(hn::Sub(below, above), down));
  return hn::ShiftRight<7>(hn::Add(fine, hn::Set(d16, 128 * 128 + 64)));
}

template <int Half>
HWY_INLINE Shorts interpolate(const Pixels& source, const std::uint32_t* index, Ints weights) {
  constexpr std::uint8_t c = 8 * Half + 2, d = c + 4;
  const Ints down =
      shuffle_bytes(weights, {c, c + 1, c, c + 1, c, c + 1, c, c + 1, d, d + 1, d, d + 1, d, d + 1, d, d + 1});
  return interpolate_down(interpolate_across<Half>(source.data, index, weights),
                          interpolate_across<Half>(source.row(1), index, weights), hn::BitCast(d16, down));
}

HWY_INLINE Ints clamped(Ints at, int last) { return hn::Min(hn::Max(at, hn::Zero(d32)), hn::Set(d32, last)); }

// Rounded to the 7 bits of fraction that the weights have. The last column's neighbour weighs nothing, and may be
// slack.
HWY_INLINE Shorts column_of(Ints x, int width) {
  return hn::BitCast(d16, clamped(hn::Add(x, hn::Set(d32, one / 256)), (width - 1) * one));
}

// In the even lanes, the bytes 128 - f and f, where f is that fraction.
HWY_INLINE Shorts weights_across(Shorts column) {
  const Shorts right = hn::BitCast(d16, hn::ShiftRight<9>(hn::BitCast(du16, column)));
  return hn::Add(hn::Mul(right, hn::Set(d16, 255)), hn::Set(d16, 128));
}

// `next` gives the points, a vector at a time.
template <class Next>
HWY_INLINE void sample(const Pixels source, FillMode mode, Next next, int count, std::uint8_t* out) {
  HWY_ALIGN std::array<std::uint32_t, most_line_pixels> index;
  HWY_ALIGN std::array<std::int32_t, most_line_pixels> weights;
  const auto [width, height] = source.size;
  const bool reflects = mode == FillMode::reflect || mode == FillMode::mirror;
  const int gap = mode == FillMode::reflect ? one : 0;
  const auto reflected = [&](Ints at, int length) HWY_ATTR {
    at = hn::Max(at, hn::Sub(hn::Set(d32, -gap), at));
    return hn::Min(at, hn::Sub(hn::Set(d32, 2 * (length - 1) * one + gap), at));
  };
  for (std::ptrdiff_t at = 0; at < count; at += lanes) {
    Points points = next();
    if (reflects) points = {reflected(points.x, width), reflected(points.y, height)};
    // The last row is read as all of the lower of two.
    const Shorts x = column_of(points.x, width);
    const Shorts y = hn::BitCast(d16, clamped(points.y, (height - 1) * one - 1));
    const Shorts wholes = hn::OddEven(y, hn::BitCast(d16, hn::ShiftRight<16>(hn::BitCast(du32, x))));
    hn::Store(hn::BitCast(du32, dot_pairs(wholes, short_pairs(1, static_cast<int>(source.stride / 4)))), du32,
              &index[at]);
    // The weights across, and then 15 bits of fraction down.
    const Shorts down = hn::BitCast(d16, hn::ShiftRight<1>(hn::ShiftLeft<16>(hn::BitCast(du32, y))));
    hn::Store(hn::BitCast(d32, hn::OddEven(down, weights_across(x))), d32, &weights[at]);
  }
  for (std::ptrdiff_t at = 0; at < count; at += lanes) {
    // A slanted path enters new rows where the processor does not foresee it.
    __builtin_prefetch(source.data + std::size_t{4} * index[at] + 4 * source.stride);
    const Ints both = hn::Load(d32, &weights[at]);
    hn::StoreU(pack_blocks(interpolate<0>(source, &index[at], both), interpolate<1>(source, &index[at], both)), d8,
               out + 4 * at);
  }
}

HWY_INLINE Ints fill_vector(Color fill) { return hn::Set(d32, fill[0] | fill[1] << 8 | fill[2] << 16); }

template <class Next>
HWY_INLINE void cover(Size size, Color color, Next next, int count, std::uint8_t* pixels) {
  // The weight of the taps that lie inside, in 15 bits.
  const auto inside = [](Ints at, int length) HWY_ATTR {
    const Ints depth = hn::Min(hn::Add(at, hn::Set(d32, one)), hn::Sub(hn::Set(d32, length * one), at));
    return hn::BitCast(d16, hn::ShiftRight<1>(hn::Min(hn::Max(depth, hn::Zero(d32)), hn::Set(d32, one - 1))));
  };
  const Ints fill = fill_vector(color);
  for (std::ptrdiff_t at = 0; at < count; at += lanes) {
    const Points points = next();
    const Ints weight =
        hn::BitCast(d32, hn::MulFixedPoint15(inside(points.x, size.width), inside(points.y, size.height)));
    const Shorts weights = hn::BitCast(d16, hn::Or(weight, hn::ShiftLeft<16>(weight)));
    const auto lerp = [&](Shorts a, Shorts b)
                          HWY_ATTR { return hn::Add(a, hn::MulFixedPoint15(hn::Sub(b, a), weights)); };
    const Ints sampled = load_pixels(pixels, at);
    const Shorts even = lerp(even_bytes(fill), even_bytes(sampled)), odd = lerp(odd_bytes(fill), odd_bytes(sampled));
    store_pixels(hn::BitCast(d32, hn::Or(even, hn::ShiftLeft<8>(odd))), pixels, at);
  }
}

// Not lambdas: GCC and clang disagree on which side of `mutable` a target attribute goes.
struct LinePoints {
  Points next;
  std::int32_t dx, dy;

  HWY_INLINE Points operator()() {
    const Points points = next;
    next = {hn::Add(next.x, hn::Set(d32, dx * lanes)), hn::Add(next.y, hn::Set(d32, dy * lanes))};
    return points;
  }
};

struct ListedPoints {
  const float *xs, *ys;

  HWY_INLINE Points operator()() {
    const auto fixed = [](const float* at)
                           HWY_ATTR { return hn::ConvertTo(d32, hn::Mul(hn::LoadU(df, at), hn::Set(df, one))); };
    return {fixed(std::exchange(xs, xs + lanes)), fixed(std::exchange(ys, ys + lanes))};
  }
};

HWY_INLINE LinePoints along(const Line& line) {
  const auto first = [](std::int32_t start, std::int32_t step) HWY_ATTR {
    return hn::Add(hn::Set(d32, start), hn::Mul(lane_numbers(d32), hn::Set(d32, step)));
  };
  return {{first(line.x, line.dx), first(line.y, line.dy)}, line.dx, line.dy};
}

// Whether a row of coordinates stays within one reflection of an axis.
HWY_INLINE bool within_reach(float* coordinates, int count, int length) {
  // What lies past the row differs between targets, and must not decide.
  std::fill_n(coordinates + count, lanes, 0.0F);
  const Floats centre = hn::Set(df, 0.5F * static_cast<float>(length - 1));
  Floats farthest = hn::Zero(df);
  for (std::ptrdiff_t at = 0; at < count; at += lanes)
    farthest = hn::Max(farthest, hn::AbsDiff(hn::LoadU(df, coordinates + at), centre));
  return hn::AllTrue(df, hn::Le(farthest, hn::Mul(centre, hn::Set(df, 3))));
}

void sample_line(const Pixels& source, FillMode mode, const Line& line, int count, std::uint8_t* out) {
  sample(source, mode, along(line), count, out);
}

void sample_across(const std::uint8_t* row, const AcrossTaps& taps, std::int16_t* out) {
  const std::uint32_t* const first = taps.first.data();
  const std::uint8_t *const order = taps.order.data(), *const weights = taps.weights.data();
  for (std::ptrdiff_t pair = 0, pairs = taps.pairs; pair < pairs; pair += vector_blocks) {
    std::array<const std::int16_t*, vector_blocks> blocks{};
    for (std::size_t i = 0; i < blocks.size(); ++i)
      blocks[i] = reinterpret_cast<const std::int16_t*>(row + std::size_t{4} * first[pair + i]);
    const Octets samples =
        hn::TableLookupBytes(hn::BitCast(d8, load_blocks(d16, blocks.data(), 0)), hn::LoadU(d8, order + 16 * pair));
    hn::StoreU(weigh_across(hn::BitCast(d32, samples), load_pixels(weights, 4 * pair)), d16, out + 8 * pair);
  }
}

void blend_down(const std::int16_t* above, const std::int16_t* below, int down, int count, std::uint8_t* out) {
  const Shorts weight = hn::Set(d16, static_cast<std::int16_t>(down));
  const auto blend = [&](std::ptrdiff_t at) HWY_ATTR {
    return interpolate_down(hn::LoadU(d16, above + at), hn::LoadU(d16, below + at), weight);
  };
  for (std::ptrdiff_t at = 0; at < std::ptrdiff_t{4} * count; at += 4 * lanes)
    hn::StoreU(pack_in_order(blend(at), blend(at + short_lanes)), d8, out + at);
}

void reverse_pixels(const std::uint8_t* in, int count, std::uint8_t* out) {
  std::ptrdiff_t at = 0;
  for (; at + lanes <= count; at += lanes) store_pixels(hn::Reverse(d32, load_pixels(in, count - lanes - at)), out, at);
  for (; at < count; ++at) std::memcpy(out + 4 * at, in + 4 * (count - 1 - at), 4);
}

void blend_fill(Size size, Color fill, const Line& line, int count, std::uint8_t* pixels) {
  cover(size, fill, along(line), count, pixels);
}

void fill_pixels(Color fill, int count, std::uint8_t* out) {
  for (std::ptrdiff_t at = 0; at < count; at += lanes) store_pixels(fill_vector(fill), out, at);
}

bool sample_points(const Pixels& source, const Border& border, Coordinates& points, int width, std::uint8_t* out) {
  float *const xs = points.x.data(), *const ys = points.y.data();
  if (!within_reach(xs, width, source.size.width) || !within_reach(ys, width, source.size.height)) return false;
  for (int at = 0; at < width; at += most_line_pixels)
    sample(source, border.mode, ListedPoints{xs + at, ys + at}, std::min(width - at, most_line_pixels), out + 4 * at);
  if (border.mode == FillMode::constant) cover(source.size, border.value, ListedPoints{xs, ys}, width, out);
  return true;
}

}  // namespace
}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace augmill::kernels {

HWY_EXPORT(sample_line);
void sample_line(const Pixels& source, FillMode mode, const Line& line, int count, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(sample_line)(source, mode, line, count, out);
}

void AcrossTaps::add(const Line& line, int count, int width) {
  constexpr int most_blocks = 4;  // Of a vector.
  std::size_t pair = std::exchange(pairs, pairs + (count + 1) / 2);
  first.resize(pairs + most_blocks);
  order.resize(16 * first.size());
  weights.resize(order.size());
  // As `column_of` rounds it.
  const auto column = [&](int point) { return std::clamp(line.x + point * line.dx + 256, 0, (width - 1) << 16) >> 9; };
  for (int point = 0; point < count; point += 2, ++pair) {
    const std::array columns{column(point), column(point + 1)};
    const int left = std::min(columns[0], columns[1]) >> 7;
    first[pair] = left;
    for (std::size_t sample = 0; sample < 8; ++sample) {
      const int at = columns[sample / 4], byte = 4 * ((at >> 7) - left) + static_cast<int>(sample % 4);
      const std::size_t entry = 16 * pair + 2 * sample;
      order[entry] = static_cast<std::uint8_t>(byte);
      order[entry + 1] = static_cast<std::uint8_t>(byte + 4);
      weights[entry] = static_cast<std::uint8_t>(128 - at % 128);
      weights[entry + 1] = static_cast<std::uint8_t>(at % 128);
    }
  }
}

HWY_EXPORT(sample_across);
void sample_across(const std::uint8_t* row, const AcrossTaps& taps, std::int16_t* out) {
  HWY_DYNAMIC_DISPATCH(sample_across)(row, taps, out);
}

HWY_EXPORT(blend_down);
void blend_down(const std::int16_t* above, const std::int16_t* below, int down, int count, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(blend_down)(above, below, down, count, out);
}

HWY_EXPORT(reverse_pixels);
void reverse_pixels(const std::uint8_t* in, int count, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(reverse_pixels)(in, count, out);
}

HWY_EXPORT(blend_fill);
void blend_fill(Size size, Color fill, const Line& line, int count, std::uint8_t* pixels) {
  HWY_DYNAMIC_DISPATCH(blend_fill)(size, fill, line, count, pixels);
}

HWY_EXPORT(fill_pixels);
void fill_pixels(Color fill, int count, std::uint8_t* out) { HWY_DYNAMIC_DISPATCH(fill_pixels)(fill, count, out); }

HWY_EXPORT(sample_points);
bool sample_points(const Pixels& source, const Border& border, Coordinates& points, int width, std::uint8_t* out) {
  return HWY_DYNAMIC_DISPATCH(sample_points)(source, border, points, width, out);
}

}  // namespace augmill::kernels
#endif
