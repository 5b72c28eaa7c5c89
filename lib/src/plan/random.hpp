#pragma once

#include <cstdint>
#include <string_view>

namespace augmill {

// A counter-based generator: a key names a value, and a key with a name or number added names an unrelated one.
// There is no state to share, so no draw depends on any other. The results are frozen: recipes rely on them.
class RandomKey {
 public:
  constexpr RandomKey() = default;
  constexpr explicit RandomKey(std::uint64_t seed) : bits_(mix(seed)) {}

  [[nodiscard]] constexpr RandomKey with(std::uint64_t number) const {
    return RandomKey{bits_ + (number + 1) * 0x9e3779b97f4a7c15};
  }

  [[nodiscard]] constexpr RandomKey with(std::string_view name) const {
    RandomKey key = with(~std::uint64_t{name.size()});
    for (const char letter : name) key = key.with(static_cast<unsigned char>(letter));
    return key;
  }

  [[nodiscard]] constexpr std::uint64_t bits() const { return bits_; }

  // Uniform in [0, 1).
  [[nodiscard]] constexpr double uniform() const { return static_cast<double>(bits_ >> 11) * 0x1p-53; }

  // Mean 0, variance 1, and close to normal: the sum of four uniform values, which needs no libm.
  [[nodiscard]] constexpr double bell() const {
    const std::uint64_t sum = (bits_ & 0xffff) + (bits_ >> 16 & 0xffff) + (bits_ >> 32 & 0xffff) + (bits_ >> 48);
    return (static_cast<double>(sum) - 2 * 65535.0) * (1.7320508075688772 / 65536);
  }

  bool operator==(const RandomKey&) const = default;

 private:
  // The output function of SplitMix64.
  static constexpr std::uint64_t mix(std::uint64_t z) {
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }

  std::uint64_t bits_ = 0;
};

}  // namespace augmill
