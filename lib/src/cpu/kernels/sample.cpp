#include "cpu/kernels/sample.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/sample.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/pixel-inl.hpp"

// Borders are dealt with on the coordinates, which are brought inside the image before any pixel is read. So the
// loop that reads has no edge cases, and a chain of warps can keep the border of each.

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {
namespace {

static_assert(std::size_t{4} * span_pixels <= PixelBuffer::slack && span_pixels % lanes == 0);

template <class T, std::size_t Each = 1>
using SpanOf = std::array<T, Each * span_pixels>;

struct Span {
  float *x, *y;
  std::uint8_t* out;
};

// A fraction from 0 to just under 1, in 15 bits, for both halves of a pixel.
HWY_INLINE Ints to_weight(Floats fraction) {
  const Ints weight = hn::And(rounded_bits(hn::Mul(fraction, all(32767))), hn::Set(d32, 0xffff));
  return hn::Or(weight, hn::ShiftLeft<16>(weight));
}

// Four channels with 7 bits of fraction.
struct Fine {
  Shorts even, odd;
};

HWY_INLINE Fine refine(Ints pixels) {
  return {hn::ShiftLeft<7>(even_bytes(pixels)), hn::ShiftLeft<7>(odd_bytes(pixels))};
}

HWY_INLINE Fine lerp(const Fine& a, const Fine& b, Ints weight) {
  const Shorts fraction = hn::BitCast(d16, weight);
  return {hn::Add(a.even, hn::MulFixedPoint15(hn::Sub(b.even, a.even), fraction)),
          hn::Add(a.odd, hn::MulFixedPoint15(hn::Sub(b.odd, a.odd), fraction))};
}

HWY_INLINE Ints coarsen(const Fine& fine) {
  const Shorts one_128th = hn::Set(d16, 256);
  return hn::BitCast(d32, hn::Or(hn::MulFixedPoint15(fine.even, one_128th),
                                 hn::ShiftLeft<8>(hn::MulFixedPoint15(fine.odd, one_128th))));
}

// For each 128 bits, the first two pixels of the next four indices, and then their right-hand neighbours. A pixel and
// its neighbour are one 8-byte load, which beats gather instructions on AMD; Arm has none.
template <class D>
HWY_INLINE hn::Vec<D> load_neighbours(D d, const std::uint8_t* row, const std::int32_t* index) {
  constexpr hn::Half<D> half;
  if constexpr (hn::MaxLanes(D{}) > 4) {
    return hn::Combine(d, load_neighbours(half, row, index + hn::MaxLanes(half)), load_neighbours(half, row, index));
  } else {
    const auto pair = [&](std::ptrdiff_t pixel) HWY_ATTR {
      return hn::ZeroExtendVector(d, hn::BitCast(half, hn::LoadU(hn::Full64<std::uint8_t>{}, row + 4 * pixel)));
    };
    return hn::InterleaveLower(d, pair(index[0]), pair(index[1]));
  }
}

// Reads at coordinates inside the image.
HWY_INLINE void sample_inside(const Pixels& source, const Span& span) {
  HWY_ALIGN SpanOf<std::int32_t> index, right, down;
  // The last row is read as all of the lower of two. The last column's neighbour, which weighs nothing, may be slack.
  const Floats last_top = all(static_cast<float>(std::max(0, source.size.height - 2)));
  const Ints pitch = hn::Set(d32, static_cast<std::int32_t>(source.stride / 4));
  for (std::ptrdiff_t at = 0; at < span_pixels; at += lanes) {
    const Floats x = hn::LoadU(df, span.x + at), y = hn::LoadU(df, span.y + at);
    const Floats left = hn::Floor(x), top = hn::Min(hn::Floor(y), last_top);
    const auto whole = [](Floats value) HWY_ATTR { return hn::And(rounded_bits(value), hn::Set(d32, 0xffff)); };
    hn::Store(hn::Add(hn::Mul(whole(top), pitch), whole(left)), d32, &index[at]);
    hn::Store(to_weight(hn::Sub(x, left)), d32, &right[at]);
    hn::Store(to_weight(hn::Sub(y, top)), d32, &down[at]);
  }

  const std::uint8_t *above = source.data, *below = source.row(source.size.height > 1 ? 1 : 0);
  for (std::ptrdiff_t at = 0; at < span_pixels; at += lanes) {
    // A slanted path enters new rows where the processor does not foresee it.
    __builtin_prefetch(below + std::ptrdiff_t{4} * index[at] + 3 * source.stride);
    const auto across = [&](const std::uint8_t* row) HWY_ATTR {
      constexpr hn::Repartition<std::uint64_t, decltype(d32)> d64;
      const auto first = hn::BitCast(d64, load_neighbours(d32, row, &index[at]));
      const auto second = hn::BitCast(d64, load_neighbours(d32, row, &index[at + 2]));
      return lerp(refine(hn::BitCast(d32, hn::InterleaveLower(d64, first, second))),
                  refine(hn::BitCast(d32, hn::InterleaveUpper(d64, first, second))), hn::Load(d32, &right[at]));
    };
    store_pixels(coarsen(lerp(across(above), across(below), hn::Load(d32, &down[at]))), span.out, at);
  }
}

enum class Overlap : std::uint8_t { inside, partly, outside };

HWY_INLINE Overlap overlap(const Span& span, Size size) {
  Floats x_least = hn::LoadU(df, span.x), x_most = x_least, y_least = hn::LoadU(df, span.y), y_most = y_least;
  for (std::ptrdiff_t at = lanes; at < span_pixels; at += lanes) {
    const Floats x = hn::LoadU(df, span.x + at), y = hn::LoadU(df, span.y + at);
    x_least = hn::Min(x_least, x);
    x_most = hn::Max(x_most, x);
    y_least = hn::Min(y_least, y);
    y_most = hn::Max(y_most, y);
  }
  const auto width = static_cast<float>(size.width), height = static_cast<float>(size.height);
  const auto at_most = [](Floats values, float limit) HWY_ATTR { return hn::AllTrue(df, hn::Le(values, all(limit))); };
  const auto at_least = [](Floats values, float limit) HWY_ATTR { return hn::AllTrue(df, hn::Ge(values, all(limit))); };
  if (at_least(hn::Min(x_least, y_least), 0) && at_most(x_most, width - 1) && at_most(y_most, height - 1))
    return Overlap::inside;
  const bool apart =
      at_most(x_most, -1) || at_most(y_most, -1) || at_least(x_least, width) || at_least(y_least, height);
  return apart ? Overlap::outside : Overlap::partly;
}

// Moves each coordinate to the place inside that shows the same.
HWY_INLINE void fold(float* coordinates, int length, FillMode mode) {
  const auto n = static_cast<float>(length);
  const auto each = [&](float last, auto move) HWY_ATTR {
    for (std::ptrdiff_t at = 0; at < span_pixels; at += lanes)
      hn::StoreU(clamp(move(hn::LoadU(df, coordinates + at)), 0, last), df, coordinates + at);
  };
  const auto modulo = [](Floats value, float period) HWY_ATTR {
    return hn::Sub(value, hn::Mul(all(period), hn::Floor(hn::Div(value, all(period)))));
  };
  // A zigzag between `from` and `from + reach`.
  const auto bounce = [&](float from, float reach) HWY_ATTR {
    each(n - 1, [&](Floats value) HWY_ATTR {
      const Floats phase = modulo(hn::AbsDiff(value, all(from)), 2 * reach);
      return hn::Add(all(from), hn::Min(phase, hn::Sub(all(2 * reach), phase)));
    });
  };
  switch (mode) {
    case FillMode::constant:
    case FillMode::nearest: each(n - 1, [](Floats value) HWY_ATTR { return value; }); break;
    case FillMode::wrap: each(n, [&](Floats value) HWY_ATTR { return modulo(value, n); }); break;
    case FillMode::mirror: bounce(0, std::max(n - 1, 1.0F)); break;
    case FillMode::reflect: bounce(-0.5F, n); break;
  }
}

// The weight of the taps that lie inside the image.
HWY_INLINE Floats coverage(const float* coordinates, int length) {
  const Floats at = hn::LoadU(df, coordinates);
  return clamp(hn::Min(hn::Add(at, all(1)), hn::Sub(all(static_cast<float>(length)), at)), 0, 1);
}

HWY_INLINE void project(const std::array<float, 9>& m, const Span& span) {
  const bool divide = m[6] != 0 || m[7] != 0 || m[8] != 1;
  for (std::ptrdiff_t at = 0; at < span_pixels; at += lanes) {
    const Floats x = hn::LoadU(df, span.x + at), y = hn::LoadU(df, span.y + at);
    const auto row = [&](std::size_t i) HWY_ATTR {
      return hn::Add(hn::Add(hn::Mul(all(m[i]), x), hn::Mul(all(m[i + 1]), y)), all(m[i + 2]));
    };
    hn::StoreU(divide ? hn::Div(row(0), row(6)) : row(0), df, span.x + at);
    hn::StoreU(divide ? hn::Div(row(3), row(6)) : row(3), df, span.y + at);
  }
}

// Makes a span whose coordinates are in `input`.
void sample_span(const Pixels& source, const WarpInput* input, const Span& span) {
  const auto& [size, border, onward] = *input;
  const Overlap where = overlap(span, size);
  const bool fills = where != Overlap::inside && border.mode == FillMode::constant;
  const Ints fill = hn::Set(d32, border.value[0] | border.value[1] << 8 | border.value[2] << 16);
  if (fills && where == Overlap::outside) {
    for (std::ptrdiff_t at = 0; at < span_pixels; at += lanes) store_pixels(fill, span.out, at);
    return;
  }

  HWY_ALIGN SpanOf<std::int32_t> covered;
  for (std::ptrdiff_t at = 0; fills && at < span_pixels; at += lanes)
    hn::Store(to_weight(hn::Mul(coverage(span.x + at, size.width), coverage(span.y + at, size.height))), d32,
              &covered[at]);
  if (where != Overlap::inside) {
    fold(span.x, size.width, border.mode);
    fold(span.y, size.height, border.mode);
  }

  if (onward) {
    project(*onward, span);
    sample_span(source, input + 1, span);
  } else {
    sample_inside(source, span);
  }

  for (std::ptrdiff_t at = 0; fills && at < span_pixels; at += lanes)
    store_pixels(coarsen(lerp(refine(fill), refine(load_pixels(span.out, at)), hn::Load(d32, &covered[at]))), span.out,
                 at);
}

void sample_row(const Sampler& sampler, Coordinates& coordinates, int width, std::uint8_t* out) {
  float *xs = coordinates.x.data(), *ys = coordinates.y.data();
  for (std::ptrdiff_t at = 0; sampler.sampling == Sampling::nearest && at < width; at += lanes) {
    hn::StoreU(hn::Round(hn::LoadU(df, xs + at)), df, xs + at);
    hn::StoreU(hn::Round(hn::LoadU(df, ys + at)), df, ys + at);
  }
  // What lies past the row differs between targets, and must not decide which way the last span goes.
  const int end = (width + span_pixels - 1) / span_pixels * span_pixels;
  std::fill(xs + width, xs + end, xs[width - 1]);
  std::fill(ys + width, ys + end, ys[width - 1]);
  for (std::ptrdiff_t at = 0; at < width; at += span_pixels)
    sample_span(sampler.source, sampler.inputs.data(), {xs + at, ys + at, out + 4 * at});
}

}  // namespace
}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace augmill::kernels {

HWY_EXPORT(sample_row);
void sample_row(const Sampler& sampler, Coordinates& coordinates, int width, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(sample_row)(sampler, coordinates, width, out);
}

}  // namespace augmill::kernels
#endif
