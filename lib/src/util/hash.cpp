#include "util/hash.hpp"

#include <unistd.h>
#include <xxhash.h>
// It replaces the functions with those that choose the widest vectors, and that give the same hashes.
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

#include <array>
#include <memory>
#include <new>

namespace augmill {

std::uint64_t hash_of(ByteView bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::uint64_t hash_of(std::string_view text, std::uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

std::optional<std::uint64_t> hash_of_file(int descriptor) {
  const auto free = [](XXH3_state_t* state) { XXH3_freeState(state); };
  const std::unique_ptr<XXH3_state_t, decltype(free)> state{XXH3_createState()};
  if (!state) throw std::bad_alloc{};
  XXH3_64bits_reset(state.get());
  std::array<std::uint8_t, 65536> block;  // NOLINT(*-member-init): zeroing it would cost as much as the hash.
  while (const ssize_t count = ::read(descriptor, block.data(), block.size())) {
    if (count < 0) return std::nullopt;
    XXH3_64bits_update(state.get(), block.data(), static_cast<std::size_t>(count));
  }
  return XXH3_64bits_digest(state.get());
}

}  // namespace augmill
