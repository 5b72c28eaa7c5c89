#include "cpu/kernels/cielab.hpp"

#include "cpu/kernels/cielab_tables.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/cielab.cpp"
#include <hwy/foreach_target.h>

#include "util/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {
namespace {

template <int Channel>
HWY_INLINE Ints channel(Ints pixels) {
  return hn::And(hn::ShiftRight<8 * Channel>(pixels), hn::Set(d32, 0xff));
}

HWY_INLINE Ints to_pixels(Ints a, Ints b, Ints c) { return hn::Or3(a, hn::ShiftLeft<8>(b), hn::ShiftLeft<16>(c)); }
HWY_INLINE Ints times(Ints values, int factor) { return hn::Mul(values, hn::Set(d32, factor)); }
HWY_INLINE Ints plus(Ints values, int term) { return hn::Add(values, hn::Set(d32, term)); }

template <int Bits>
HWY_INLINE Ints descaled(Ints values) {
  return hn::ShiftRight<Bits>(plus(values, 1 << (Bits - 1)));
}

// The matrices have 12 bits of fraction, and include the white point.
void rgb_to_lab(const ToLabTables& tables, const std::uint8_t* in, int width, std::uint8_t* out) {
  for (std::ptrdiff_t x = 0; x < width; x += lanes) {
    const Ints pixels = load_pixels(in, x);
    const auto linear = [&](Ints encoded) HWY_ATTR { return hn::GatherIndex(d32, tables.linear.data(), encoded); };
    const Ints r = linear(channel<0>(pixels)), g = linear(channel<1>(pixels)), b = linear(channel<2>(pixels));
    const auto f = [&](int of_r, int of_g, int of_b) HWY_ATTR {
      return hn::GatherIndex(d32, tables.f.data(),
                             descaled<12>(hn::Add(hn::Add(times(r, of_r), times(g, of_g)), times(b, of_b))));
    };
    const Ints fx = f(1777, 1541, 778), fy = f(871, 2929, 296), fz = f(73, 448, 3575);
    store_pixels(
        to_pixels(descaled<15>(plus(times(fy, 296), -1336934)), plus(descaled<15>(times(hn::Sub(fx, fy), 500)), 128),
                  plus(descaled<15>(times(hn::Sub(fy, fz), 200)), 128)),
        out, x);
  }
}

// A cube, but a line near black.
HWY_INLINE Ints inverse_f(Ints f) {
  const Ints cube = hn::ShiftRight<14>(hn::Mul(hn::ShiftRight<14>(hn::Mul(f, f)), f));
  const Ints line = plus(hn::ConvertTo(d32, hn::Div(hn::ConvertTo(df, times(f, 108)), hn::Set(df, 841))), -290);
  return hn::IfThenElse(hn::Gt(f, hn::Set(d32, 3390)), cube, line);
}

void lab_to_rgb(const FromLabTables& tables, const std::uint8_t* in, int width, std::uint8_t* out) {
  for (std::ptrdiff_t at = 0; at < width; at += lanes) {
    const Ints pixels = load_pixels(in, at), both = hn::GatherIndex(d32, tables.f_and_y.data(), channel<0>(pixels));
    const Ints fy = hn::And(both, hn::Set(d32, 0xffff)), y = hn::ShiftRight<16>(both);
    // (a - 128) / 500 and (b - 128) / 200.
    const Ints a = plus(hn::ShiftRight<13>(plus(times(channel<1>(pixels), 268435), 128)), -4194);
    const Ints b = plus(hn::ShiftRight<9>(plus(times(channel<2>(pixels), 41943), 16)), -10484);
    const Ints x = inverse_f(hn::Add(fy, a)), z = inverse_f(hn::Sub(fy, b));
    const auto encoded = [&](int of_x, int of_y, int of_z) HWY_ATTR {
      const Ints linear = descaled<14>(hn::Add(hn::Add(times(x, of_x), times(y, of_y)), times(z, of_z)));
      return hn::GatherIndex(d32, tables.encoded.data(), hn::Min(hn::Max(linear, hn::Zero(d32)), hn::Set(d32, 4095)));
    };
    store_pixels(to_pixels(encoded(12615, -6296, -2223), encoded(-3773, 7684, 185), encoded(217, -836, 4715)), out, at);
  }
}

}  // namespace
}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace augmill::kernels {

HWY_EXPORT(rgb_to_lab);
void rgb_to_lab(const std::uint8_t* in, int width, std::uint8_t* out) {
  static const ToLabTables tables;
  HWY_DYNAMIC_DISPATCH(rgb_to_lab)(tables, in, width, out);
}

HWY_EXPORT(lab_to_rgb);
void lab_to_rgb(const std::uint8_t* in, int width, std::uint8_t* out) {
  static const FromLabTables tables;
  HWY_DYNAMIC_DISPATCH(lab_to_rgb)(tables, in, width, out);
}

}  // namespace augmill::kernels
#endif
