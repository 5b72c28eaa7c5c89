#include "codec/jpeg/kernels/huffman_decode.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codec/jpeg/kernels/huffman_decode.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// There are no vectors here. It is built for each target for the sake of BMI2's shifts.

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {
namespace {

constexpr int steps_a_load = 3;
constexpr std::size_t most_step_bytes = 256;

HWY_INLINE std::uint64_t bits_at(const std::uint8_t* bytes, std::size_t position) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes + position / 8, sizeof word);
  return __builtin_bswap64(word) << position % 8;
}

template <bool Store>
HWY_INLINE void store_at(std::uintptr_t address, std::int16_t value) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a cursor is both an address and a state.
  if constexpr (Store) std::memcpy(reinterpret_cast<void*>(address), &value, sizeof value);
}

// Returns how many bits it took.
template <bool Store>
HWY_INLINE unsigned take_step(const HuffmanLookup& tables, std::uint64_t& bits, std::uintptr_t& cursor) {
  const std::size_t start = tables.select[cursor % HuffmanLookup::most_mcu_bytes];
  const HuffmanEntry& step = tables.entries[start + (bits >> start % 64)];
  const unsigned length = step.length;
  store_at<Store>(cursor + step.first_advance, step.first_value);
  const std::uintptr_t next = cursor + step.advance - 1;
  const auto value = static_cast<std::int16_t>((bits >> (-length % 64)) + step.bias);
  cursor = next | step.end_mask;
  store_at<Store>(next, value);
  bits <<= length;
  return length;
}

// How many loads a stream can surely take before it has to stop.
HWY_INLINE std::size_t safe_loads(const Stream& stream) {
  if (stream.position >= stream.end || stream.cursor >= stream.limit) return 0;
  return std::min((stream.end - stream.position) / (steps_a_load * HuffmanLookup::most_entry_bits),
                  (stream.limit - stream.cursor) / (steps_a_load * most_step_bytes));
}

template <bool Store, std::size_t Count>
HWY_NOINLINE void run_interleaved(const HuffmanLookup& tables, const std::uint8_t* bytes, Stream* const* streams,
                                  std::size_t loads) {
  std::array<std::size_t, Count> positions{};
  std::array<std::uintptr_t, Count> cursors{};
  std::array<std::uint64_t, Count> bits{};
  for (std::size_t i = 0; i < Count; ++i) {
    positions[i] = streams[i]->position;
    cursors[i] = streams[i]->cursor;
  }
  for (; loads > 0; --loads) {
    // The lowest bit is never read. Set to 1, it shows afterwards how far the bits have moved.
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Count; ++i) bits[i] = bits_at(bytes, positions[i]) | 1;
#pragma GCC unroll 12
    for (std::size_t i = 0; i < steps_a_load * Count; ++i)
      take_step<Store>(tables, bits[i % Count], cursors[i % Count]);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Count; ++i) positions[i] += __builtin_ctzll(bits[i]);
  }
  for (std::size_t i = 0; i < Count; ++i) {
    streams[i]->position = positions[i];
    streams[i]->cursor = cursors[i];
  }
}

template <bool Store>
HWY_INLINE void finish_mcu(const HuffmanLookup& tables, const std::uint8_t* bytes, Stream& stream) {
  auto [position, end, cursor, limit] = stream;
  const auto step = [&](std::size_t& at, std::uintptr_t& last) HWY_ATTR {
    std::uint64_t bits = bits_at(bytes, at);
    at += take_step<Store>(tables, bits, last);
  };
  while (position < end && cursor < limit) step(position, cursor);
  const std::uintptr_t mcu_end = (cursor & ~std::uintptr_t{1}) | (tables.mcu_bytes - 2);
  while (cursor < mcu_end || cursor % 2 != 0) step(position, cursor);
  stream = {position, end, cursor, limit};
}

template <bool Store>
HWY_INLINE void run_to_ends(const HuffmanLookup& tables, const std::uint8_t* bytes, std::span<Stream> streams) {
  std::array<Stream*, most_streams> running{};
  std::size_t count = 0;
  for (Stream& stream : streams) running[count++] = &stream;
  while (count > 0) {
    Stream** const nearest =
        std::min_element(running.data(), running.data() + count,
                         [](Stream* a, Stream* b) HWY_ATTR { return safe_loads(*a) < safe_loads(*b); });
    const std::size_t loads = safe_loads(**nearest);
    switch (loads == 0 ? 0 : count) {
      case 4: run_interleaved<Store, 4>(tables, bytes, running.data(), loads); break;
      case 3: run_interleaved<Store, 3>(tables, bytes, running.data(), loads); break;
      case 2: run_interleaved<Store, 2>(tables, bytes, running.data(), loads); break;
      case 1: run_interleaved<Store, 1>(tables, bytes, running.data(), loads); break;
      default: finish_mcu<Store>(tables, bytes, *std::exchange(*nearest, running[--count]));
    }
  }
}

void run_streams(const HuffmanLookup& tables, const std::uint8_t* bytes, std::span<Stream> streams, bool store) {
  if (store)
    run_to_ends<true>(tables, bytes, streams);
  else
    run_to_ends<false>(tables, bytes, streams);
}

}  // namespace
}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace augmill::kernels {

HWY_EXPORT(run_streams);
void run_streams(const HuffmanLookup& tables, const std::uint8_t* bytes, std::span<Stream> streams, bool store) {
  HWY_DYNAMIC_DISPATCH(run_streams)(tables, bytes, streams, store);
}

}  // namespace augmill::kernels
#endif
