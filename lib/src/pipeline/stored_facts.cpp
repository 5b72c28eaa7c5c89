// The facts of a scan as bytes, for the shards of one run to share.

#include <cstring>
#include <tuple>
#include <type_traits>

#include "pipeline/scan.hpp"
#include "util/hash.hpp"

namespace augmill {
namespace {

// The members of a record that are stored. `Record` is const for writing.
template <class Record>
auto members(Record& it) {
  using Type = std::remove_const_t<Record>;
  if constexpr (std::is_same_v<Type, SampleFacts>)
    return std::tie(it.file_size, it.head_hash, it.hash, it.size, it.format, it.counts, it.classes, it.items,
                    it.contents, it.empty_tiles, it.thumbnail, it.quality, it.diagnostics, it.problems);
  else if constexpr (std::is_same_v<Type, Thumbnail>)
    return std::tie(it.cells, it.darkest, it.brightest);
  else if constexpr (std::is_same_v<Type, ImageOrTile>)
    return std::tie(it.tile, it.classes, it.records, it.pasteable);
  else if constexpr (std::is_same_v<Type, Diagnostic>)
    return std::tie(it.kind, it.file, it.line, it.other, it.message, it.hint);
  else
    return std::tie(it.first, it.second);
}

// A number, or a struct or an array of numbers without padding.
template <class Value>
concept StoredAsItIs = std::is_arithmetic_v<Value> || std::has_unique_object_representations_v<Value>;

template <class Value>
void write_fact(const Value& value, Bytes& bytes) {
  if constexpr (requires { value.has_value(); }) {
    write_fact(value.has_value(), bytes);
    if (value) write_fact(*value, bytes);
  } else if constexpr (requires { typename Value::allocator_type; }) {
    write_fact(static_cast<std::uint32_t>(value.size()), bytes);
    if constexpr (std::is_same_v<Value, Bytes>)
      bytes.insert(bytes.end(), value.begin(), value.end());
    else
      for (const auto& element : value) write_fact(element, bytes);
  } else if constexpr (StoredAsItIs<Value>) {
    bytes.resize(bytes.size() + sizeof value);
    std::memcpy(&bytes[bytes.size() - sizeof value], &value, sizeof value);
  } else {
    std::apply([&](const auto&... member) { (write_fact(member, bytes), ...); }, members(value));
  }
}

struct FactsCutShort {};

template <class Value>
void read_fact(Value& value, ByteView& bytes) {
  if constexpr (requires { value.has_value(); }) {
    std::uint8_t has_value = 0;
    read_fact(has_value, bytes);
    if (has_value != 0) read_fact(value.emplace(), bytes);
  } else if constexpr (requires { value.resize(0); }) {
    std::uint32_t count = 0;
    read_fact(count, bytes);
    if (count > bytes.size()) throw FactsCutShort{};
    if constexpr (std::is_same_v<Value, Bytes>) {
      value.assign(bytes.begin(), bytes.begin() + count);
      bytes = bytes.subspan(count);
    } else {
      value.resize(count);
      for (auto& element : value) read_fact(element, bytes);
    }
  } else if constexpr (StoredAsItIs<Value>) {
    if (sizeof value > bytes.size()) throw FactsCutShort{};
    std::memcpy(&value, bytes.data(), sizeof value);
    bytes = bytes.subspan(sizeof value);
  } else {
    std::apply([&](auto&... member) { (read_fact(member, bytes), ...); }, members(value));
  }
}

}  // namespace

// The facts, then a checksum that is seeded with the key.
Bytes encode_facts(std::span<const SampleFacts> facts, std::uint64_t key) {
  Bytes bytes;
  write_fact(static_cast<std::uint32_t>(facts.size()), bytes);
  for (const SampleFacts& one : facts) write_fact(one, bytes);
  write_fact(hash_of(bytes, key), bytes);
  return bytes;
}

std::optional<std::vector<SampleFacts>> decode_facts(ByteView bytes, std::uint64_t key) try {
  std::uint64_t checksum = 0;
  if (bytes.size() < sizeof checksum) return std::nullopt;
  ByteView body = bytes.first(bytes.size() - sizeof checksum), end = bytes.last(sizeof checksum);
  read_fact(checksum, end);
  if (checksum != hash_of(body, key)) return std::nullopt;
  std::vector<SampleFacts> facts;
  read_fact(facts, body);
  return facts;
} catch (const FactsCutShort&) {
  return std::nullopt;
}

}  // namespace augmill
