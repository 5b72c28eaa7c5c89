#include "codec/jpeg/huffman_lookup.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

namespace augmill {
namespace {

constexpr int ac_index_bits = 11, dc_index_bits = 9, most_index_bits = 12;
constexpr int block_bytes = 128;
constexpr int escape_advance = 3;  // Odd, and clear of the last coefficient, since a zero is stored there.
constexpr int most_first_run = 3;  // Of a pair. Nearer the end of a block, the first might be the last.

constexpr HuffmanEntry make_entry(int length, int advance, int bias = 0, int end_mask = 0) {
  return {static_cast<std::uint8_t>(length),   2, static_cast<std::uint8_t>(advance + 1),
          static_cast<std::uint8_t>(end_mask), 0, static_cast<std::int16_t>(bias)};
}

// What an entry takes before its last code: nothing, or a whole coefficient.
struct Lead {
  int bits = 0, length = 0;
  int advance = 0, value = 0;
};

struct LookupTable {
  std::span<HuffmanEntry> entries;
  std::uint16_t start = 0;
  int index_bits = 0;
  bool dc = false;
  int lag = 0;  // How far an escape has already moved the cursor.

  // An unknown code leaves this block's DC, or the next one's, without its mark.
  [[nodiscard]] HuffmanEntry damage() const { return make_entry(1, (dc ? 2 : block_bytes) - lag); }

  void fill(int bits, int length, HuffmanEntry entry) const {
    // As one word, or else the compiler may store it a field at a time.
    const auto word = std::bit_cast<std::uint64_t>(entry);
#pragma GCC unroll 4
    for (HuffmanEntry& slot : entries.subspan(bits << (index_bits - length), 1 << (index_bits - length)))
      std::memcpy(&slot, &word, sizeof word);
  }

  // The index includes the first extra bit, which is the sign. So a value is its bits plus a constant.
  void enter(const Lead& lead, const HuffmanCode& code) const {
    const int bits = lead.bits << code.length | code.bits, length = lead.length + code.length, size = code.size();
    if (length + size > HuffmanLookup::most_entry_bits || size > (dc ? 11 : 10)) return;
    const bool ends = !dc && code.ends_block();
    const int bias = (dc ? HuffmanLookup::mark : 0) - (bits << size);
    HuffmanEntry entry = make_entry(length + size, lead.advance + (ends ? 2 : 2 * code.run() + 2) - lag, bias,
                                    ends ? block_bytes - 2 : 0);
    if (lead.length > 0) {
      entry.first_advance = static_cast<std::uint8_t>(lead.advance);
      entry.first_value = static_cast<std::int16_t>(lead.value);
    }
    if (size == 0) {
      fill(bits, length, entry);
      return;
    }
    fill(2 * bits + 1, length + 1, entry);
    entry.bias = static_cast<std::int16_t>(bias + 1 - (1 << size));
    fill(2 * bits, length + 1, entry);
  }
};

// The tables of one HuffmanSpec. DC has no pairs.
struct TableSet {
  std::uint16_t singles = 0, pairs = 0, long_codes = 0;
};

class LookupBuilder {
 public:
  explicit LookupBuilder(std::span<HuffmanEntry> memory) : memory_(memory) {}

  std::optional<TableSet> add(const HuffmanSpec& spec, bool dc) {
    const int index_bits = dc ? dc_index_bits : ac_index_bits;
    std::vector<HuffmanCode> codes;
    codes.reserve(spec.symbols.size());
    for_each_code(spec, [&](HuffmanCode code) { codes.push_back(code); });
    const auto first_long = std::ranges::find_if(codes, [&](HuffmanCode code) { return code.length >= index_bits; });
    const std::span<const HuffmanCode> short_codes{codes.begin(), first_long}, long_codes{first_long, codes.end()};

    const auto singles = allocate(index_bits, dc);
    if (!singles) return {};
    singles->fill(0, 0, singles->damage());
    for (const HuffmanCode& code : short_codes) singles->enter({}, code);
    const auto rest = long_codes.empty() ? singles : add_long_codes(long_codes, *singles);
    const auto pairs = dc ? singles : add_pairs(short_codes, *singles);
    if (!rest || !pairs) return {};
    return TableSet{singles->start, pairs->start, rest->start};
  }

  // Takes no bits, marks the first unused block, and ends the MCU.
  std::optional<std::uint16_t> add_jump(int unused_blocks) {
    const auto table = allocate(1, false);
    if (!table) return {};
    HuffmanEntry jump = make_entry(0, 4, 0, std::max(unused_blocks, 1) * block_bytes - 2);
    jump.first_value = HuffmanLookup::mark;
    table->fill(0, 0, jump);
    return table->start;
  }

 private:
  std::optional<LookupTable> allocate(int index_bits, bool dc, int lag = 0) {
    const std::size_t start = (used_ + 63) / 64 * 64 + (64 - index_bits), count = std::size_t{1} << index_bits;
    if (start + count > memory_.size()) return {};
    used_ = start + count;
    return LookupTable{memory_.subspan(start, count), static_cast<std::uint16_t>(start), index_bits, dc, lag};
  }

  // Codes rise with their length, so the long ones all start with as many ones as the first of them.
  std::optional<LookupTable> add_long_codes(std::span<const HuffmanCode> codes, const LookupTable& singles) {
    const HuffmanCode first = codes.front();
    const int ones =
        std::min(std::countl_one(static_cast<std::uint16_t>(first.bits << (16 - first.length))), singles.index_bits);
    const int index_bits = codes.back().length + 1 - ones;
    if (ones == 0 || index_bits > most_index_bits) return {};
    const auto table = allocate(index_bits, singles.dc, escape_advance);
    if (!table) return {};
    table->fill(0, 0, table->damage());
    std::ranges::fill(singles.entries.subspan(first.bits >> (first.length - singles.index_bits)),
                      make_entry(ones, escape_advance, 1 - (1 << ones)));
    for (const auto& [bits, length, symbol] : codes)
      table->enter({}, {bits & ((1 << (length - ones)) - 1), length - ones, symbol});
    return table;
  }

  std::optional<LookupTable> add_pairs(std::span<const HuffmanCode> codes, const LookupTable& singles) {
    const auto table = allocate(singles.index_bits, false);
    if (!table) return {};
    std::ranges::copy(singles.entries, table->entries.begin());
    for (const HuffmanCode& first : codes) {
      const int size = first.size(), length = first.length + size;
      if (size == 0 || first.run() > most_first_run || length >= table->index_bits) continue;
      for (int extra = 0; extra < 1 << size; ++extra) {
        const Lead lead{first.bits << size | extra, length, 2 * first.run() + 2,
                        extra >> (size - 1) != 0 ? extra : extra + 1 - (1 << size)};
        for (const HuffmanCode& second : codes) {
          if (length + second.length > table->index_bits) break;
          if (length + second.length < table->index_bits || second.size() == 0) table->enter(lead, second);
        }
      }
    }
    return table;
  }

  std::span<HuffmanEntry> memory_;
  std::size_t used_ = 0;
};

}  // namespace

bool HuffmanLookup::build(const JpegScan& scan) {
  const int slots = static_cast<int>(std::bit_ceil(static_cast<unsigned>(scan.blocks)));
  mcu_bytes = slots * block_bytes;
  LookupBuilder builder(entries);
  const auto jump = builder.add_jump(slots - scan.blocks);
  select.fill(*jump);

  std::optional<TableSet> dc, ac;
  for (int block = 0; block < scan.blocks; ++block) {
    const ComponentTables& tables = scan.tables[scan.components[block]];
    const ComponentTables& before = scan.tables[scan.components[std::max(block - 1, 0)]];
    if (block == 0 || tables.dc != before.dc) dc = builder.add(tables.dc, true);
    if (block == 0 || tables.ac != before.ac) ac = builder.add(tables.ac, false);
    if (!dc || !ac) return false;
    for (int start = block * block_bytes; start < most_mcu_bytes; start += mcu_bytes)
      for (int last = -1; last < 63; ++last) {
        const TableSet& set = last < 0 ? *dc : *ac;
        const int cursor = start + 2 * last + most_mcu_bytes;
        select[cursor % most_mcu_bytes] = last + most_first_run + 1 < 63 ? set.pairs : set.singles;
        select[(cursor + escape_advance) % most_mcu_bytes] = set.long_codes;
      }
  }
  return true;
}

}  // namespace augmill
