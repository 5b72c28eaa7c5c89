#pragma once

#include <cstdint>
#include <string_view>

#include "augmill/run.hpp"
#include "util/hash.hpp"

// Each input has a position, the top 32 bits of its name's hash, and the shards cut the positions into equal ranges.
// This is frozen: a tree that one release began in shards, another must be able to finish.

namespace augmill {

inline constexpr int max_shards = 1'000'000;

// The first position of shard `index`; the end of the last shard where `index` is `count`.
constexpr std::int64_t first_position(int index, int count) { return (std::int64_t{index} << 32) / count; }

inline bool is_in_shard(std::string_view name, Shard shard) {
  const auto position = static_cast<std::int64_t>(hash_of(name) >> 32);
  return position >= first_position(shard.index, shard.count) &&
         position < first_position(shard.index + 1, shard.count);
}

}  // namespace augmill
