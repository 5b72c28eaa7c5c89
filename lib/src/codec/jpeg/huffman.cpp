#include "codec/jpeg/huffman.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>

#include "augmill/error.hpp"

namespace augmill {
namespace {

constexpr int last_coefficient = 63;
constexpr int past_block = 128;  // As an advance: further than any run can reach.

// A symbol is a run of zeros and the number of extra bits.
HuffmanStep step_of(int code_length, std::uint8_t symbol) {
  const int run = symbol >> 4, extra = symbol & 15;
  return {static_cast<std::uint8_t>(code_length + extra),
          static_cast<std::uint8_t>(extra == 0 && run != 15 ? past_block : run + 1),
          static_cast<std::uint16_t>((1 << extra) - 1)};
}

// Extra bits that start with a 0 stand for a negative number.
std::int16_t value_of(HuffmanStep step, std::uint64_t bits) {
  const int extra = static_cast<int>(std::rotl(bits, step.length) & step.mask);
  return static_cast<std::int16_t>(extra - (((2 * extra - step.mask) >> 31) & step.mask));
}

// Holds the next bits from the top down, and refills without a branch.
class BitReader {
 public:
  BitReader(const std::uint8_t* bytes, std::size_t position) : next_(bytes + position / 8) {
    refill();
    drop(position % 8);
  }

  [[nodiscard]] std::uint64_t bits() const { return bits_; }
  [[nodiscard]] std::size_t position(const std::uint8_t* bytes) const { return 8 * (next_ - bytes) - count_; }

  // To at least 56 bits, so that after any step there are still enough for the next look-up.
  void refill() {
    std::uint64_t word = 0;
    std::memcpy(&word, next_, sizeof word);
    bits_ |= (std::endian::native == std::endian::little ? __builtin_bswap64(word) : word) >> count_;
    next_ += (count_ ^ 63) / 8;
    count_ |= 56;
  }

  void drop(unsigned count) {
    bits_ <<= count;
    count_ -= count;
  }

 private:
  const std::uint8_t* next_;
  std::uint64_t bits_ = 0;
  unsigned count_ = 0;
};

// Returns false at an unknown code, or a coefficient outside the block.
template <bool Store>
[[gnu::always_inline]] inline bool read_ac(BitReader& reader, const HuffmanTable& table, std::int16_t* block) {
  std::size_t place = 0;
  HuffmanStep step;
  while (place < last_coefficient) {
    const HuffmanPair& pair = table.pair(reader.bits());
    reader.refill();
    if (place + pair.first_advance < last_coefficient) [[likely]] {
      if constexpr (Store) block[place + pair.first_advance] = pair.first_value;
      step = pair.both;
    } else {  // The code is long, or the first of the pair may end the block.
      step = table.step(reader.bits());
      if (step.length == 0) return false;
    }
    place += step.advance;
    // A step without a value stores a zero like any other. Past the end, that goes to a place that is still zero.
    if constexpr (Store) block[std::min<std::size_t>(place, last_coefficient)] = value_of(step, reader.bits());
    reader.drop(step.length);
  }
  return place == last_coefficient || step.mask == 0;
}

}  // namespace

void HuffmanTable::build_dc(const HuffmanSpec& spec) {
  short_steps_.fill({});
  int code = 0, rank = 0;
  for (int length = 1; length <= 16; ++length, code *= 2) {
    offsets_[length] = rank - code;
    for (int i = 0; i < spec.counts[length - 1]; ++i, ++code, ++rank) {
      ranked_steps_[rank] = step_of(length, spec.symbols[rank]);
      const int spare = index_bits - length;
      if (spare >= 0) std::fill_n(short_steps_.begin() + (code << spare), 1 << spare, ranked_steps_[rank]);
    }
    limits_[length] = code << (16 - length);
  }
}

void HuffmanTable::build_ac(const HuffmanSpec& spec) {
  build_dc(spec);
  for (std::size_t index = 0; index < pairs_.size(); ++index) {
    const HuffmanStep first = short_steps_[index];
    // Alone, a step follows a zero that it may overwrite. A long code is sent to `step` by an advance that cannot fit.
    pairs_[index] = {first, 0, static_cast<std::uint16_t>(first.length == 0 ? past_block : 1)};
    if (first.length == 0 || first.length >= index_bits || first.advance == past_block) continue;

    const HuffmanStep second = short_steps_[(index << first.length) % pairs_.size()];
    const int extra = std::bit_width(second.mask);
    if (second.length == 0 || first.length + second.length - extra > index_bits) continue;
    const HuffmanStep both{static_cast<std::uint8_t>(first.length + second.length),
                           static_cast<std::uint8_t>(first.advance + second.advance), second.mask};
    pairs_[index] = {both, value_of(first, std::uint64_t{index} << (64 - index_bits)), first.advance};
  }
}

inline HuffmanStep HuffmanTable::step(std::uint64_t bits) const {
  const HuffmanStep found = short_steps_[bits >> (64 - index_bits)];
  if (found.length != 0) return found;
  for (int length = index_bits + 1; length <= 16; ++length) {
    if (bits >> 48 < limits_[length]) return ranked_steps_[static_cast<int>(bits >> (64 - length)) + offsets_[length]];
  }
  return {};
}

void ScanDecoder::start(const JpegScan& scan) {
  scan_ = &scan;
  std::size_t built = 0;
  for (int i = 0; i < scan.blocks; ++i) {
    const ComponentTables& tables = scan.tables[scan.components[i]];
    const ComponentTables& before = scan.tables[scan.components[std::max(i - 1, 0)]];
    if (i == 0 || tables.dc != before.dc || tables.ac != before.ac) {
      // Most files share the standard tables, which take longer to build than a small image takes to decode.
      if (auto& specs = built_from_[built]; !specs || specs->dc != tables.dc || specs->ac != tables.ac) {
        dc_tables_[built].build_dc(tables.dc);
        ac_tables_[built].build_ac(tables.ac);
        specs = tables;
      }
      ++built;
    }
    table_of_block_[i] = built - 1;
  }
  window_.start(scan.data);
  next_restart_ = 0;
  misnumbered_ = false;
  start_interval();
}

void ScanDecoder::start_interval() {
  left_in_interval_ = scan_->restart_interval;
  dc_ = {};
  position_ = 0;
}

template <bool Store>
void ScanDecoder::next_mcu(std::int16_t* blocks) {
  if (scan_->restart_interval != 0) {
    if (left_in_interval_ == 0) {
      const int number = window_.pass_restart_marker();
      if (number < 0) throw InputError(std::string(jpeg_cut_short));
      misnumbered_ |= number != next_restart_;
      next_restart_ = (next_restart_ + 1) % 8;
      start_interval();
    }
    --left_in_interval_;
  }
  constexpr std::size_t window_bytes = 8192;
  if (window_.bits() - position_ < 8 * ScanWindow::slack) position_ = window_.top_up(position_, window_bytes);

  BitReader reader(window_.bytes(), position_);
  bool valid = true;
  for (int i = 0; i < scan_->blocks && valid; ++i) {
    const HuffmanStep step = dc_tables_[table_of_block_[i]].step(reader.bits());
    reader.refill();
    std::uint16_t& dc = dc_[scan_->components[i]];
    dc += value_of(step, reader.bits());
    reader.drop(step.length);
    std::int16_t* const block = Store ? blocks + 64 * i : nullptr;
    if constexpr (Store) block[0] = static_cast<std::int16_t>(dc);
    valid = step.length != 0 && read_ac<Store>(reader, ac_tables_[table_of_block_[i]], block);
  }
  position_ = reader.position(window_.bytes());
  const std::size_t unknown_code_bits = valid ? 0 : 16;  // It may be the padding before a cut.
  if (position_ + unknown_code_bits > window_.bits()) throw InputError(std::string(jpeg_cut_short));
  if (!valid) throw InputError(std::string(jpeg_bad_code));
}

McuRun ScanDecoder::decode(int most) {
  const int count = std::min(most, 16), stride = 64 * scan_->blocks;
  coefficients_.assign(static_cast<std::size_t>(count) * stride, 0);
  for (int i = 0; i < count; ++i) next_mcu<true>(&coefficients_[i * stride]);
  return {coefficients_.data(), count, stride};
}

void ScanDecoder::skip(int count) {
  for (int i = 0; i < count; ++i) next_mcu<false>(nullptr);
}

}  // namespace augmill
