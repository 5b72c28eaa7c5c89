#include "codec/huffman.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "codec/jpeg_markers.hpp"

namespace augmill {
namespace {

constexpr int last_coefficient = 63;
constexpr int end_of_block = 128;  // As an advance: further than any run can reach.

// Where each place along the zigzag lies in the block. A step that carries no value, such as the end of the block,
// stores a zero like any other; places past the end send it to the last coefficient, which is still zero then.
constexpr auto zigzag = [] {
  std::array<std::uint8_t, 256> order{};
  order.fill(last_coefficient);
  std::size_t place = 0;
  for (int diagonal = 0; diagonal < 15; ++diagonal) {
    for (int i = std::max(0, diagonal - 7); i <= std::min(diagonal, 7); ++i) {
      const int row = diagonal % 2 == 0 ? diagonal - i : i;
      order[place++] = static_cast<std::uint8_t>(8 * row + diagonal - row);
    }
  }
  return order;
}();

// A symbol is a run of zeros and the number of extra bits.
HuffmanStep step_of(int code_length, std::uint8_t symbol) {
  const int run = symbol >> 4, extra = symbol & 15;
  return {static_cast<std::uint8_t>(code_length + extra),
          static_cast<std::uint8_t>(extra == 0 && run != 15 ? end_of_block : run + 1),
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
      if constexpr (Store) block[zigzag[place + pair.first_advance]] = pair.first_value;
      step = pair.both;
    } else {  // The code is long, or the first of the pair may end the block.
      step = table.step(reader.bits());
      if (step.length == 0) return false;
    }
    place += step.advance;
    if constexpr (Store) block[zigzag[place]] = value_of(step, reader.bits());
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
    pairs_[index] = {first, 0, static_cast<std::uint16_t>(first.length == 0 ? end_of_block : 1)};
    if (first.length == 0 || first.length >= index_bits || first.advance == end_of_block) continue;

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

void ScanDecoder::start(ByteView data, std::span<const McuBlock> layout, int restart_interval) {
  unread_ = data;
  layout_ = layout;
  restart_interval_ = restart_interval;
  next_restart_ = 0;
  misnumbered_ = false;
  start_interval();
}

void ScanDecoder::start_interval() {
  left_in_interval_ = restart_interval_;
  dc_ = {};
  filled_ = position_ = 0;
  at_marker_ = false;
}

// Some cameras pad an interval with junk.
bool ScanDecoder::pass_restart_marker() {
  while (!at_marker_) {
    position_ = 8 * filled_;
    top_up();
  }
  if (unread_.empty() || unread_[0] < marker::rst0 || unread_[0] > marker::rst7) return false;
  misnumbered_ |= unread_[0] != marker::rst0 + next_restart_;
  next_restart_ = (next_restart_ + 1) % 8;
  unread_ = unread_.subspan(1);
  start_interval();
  return true;
}

// At a marker, leaves its code first in `unread_`.
void ScanDecoder::top_up() {
  filled_ -= position_ / 8;
  std::memmove(window_.data(), window_.data() + position_ / 8, filled_);
  position_ %= 8;

  while (filled_ < window_bytes && !at_marker_) {
    const std::size_t room = std::min(window_bytes - filled_, unread_.size());
    const auto* const special = static_cast<const std::uint8_t*>(std::memchr(unread_.data(), 0xFF, room));
    const std::size_t plain = special != nullptr ? special - unread_.data() : room;
    std::memcpy(window_.data() + filled_, unread_.data(), plain);
    filled_ += plain;
    unread_ = unread_.subspan(plain);
    if (special != nullptr) {
      while (!unread_.empty() && unread_[0] == 0xFF) unread_ = unread_.subspan(1);
      at_marker_ = unread_.empty() || unread_[0] != 0;
      if (at_marker_) break;
      window_[filled_++] = 0xFF;
      unread_ = unread_.subspan(1);
    }
    at_marker_ = unread_.empty();
  }
  // Zeros always decode, so a cut scan is reported as that, and not by what an earlier image left here.
  if (at_marker_) std::fill_n(window_.begin() + filled_, 8, 0);
}

ScanDecoder::Status ScanDecoder::next_mcu(Block* const* blocks) {
  if (restart_interval_ != 0) {
    if (left_in_interval_ == 0 && !pass_restart_marker()) return Status::truncated;
    --left_in_interval_;
  }
  if (!at_marker_ && filled_ - position_ / 8 < max_mcu_bytes) top_up();

  BitReader reader(window_.data(), position_);
  bool valid = true;
  for (std::size_t i = 0; i < layout_.size() && valid; ++i) {
    const McuBlock& block = layout_[i];
    const HuffmanStep step = block.dc->step(reader.bits());
    reader.refill();
    dc_[block.component] += value_of(step, reader.bits());
    reader.drop(step.length);
    if (blocks != nullptr) (*blocks[i])[0] = static_cast<std::int16_t>(dc_[block.component]);
    valid = step.length != 0 && (blocks != nullptr && block.needs_ac ? read_ac<true>(reader, *block.ac, *blocks[i])
                                                                     : read_ac<false>(reader, *block.ac, nullptr));
  }
  position_ = reader.position(window_.data());
  const std::size_t unknown_code_bits = valid ? 0 : 16;  // It may be the padding before a cut.
  if (position_ + unknown_code_bits > 8 * filled_) return Status::truncated;
  return valid ? Status::ok : Status::corrupt;
}

}  // namespace augmill
