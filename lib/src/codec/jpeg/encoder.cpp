#include "codec/jpeg/encoder.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <optional>
#include <utility>

#include "codec/jpeg/kernels/stuffing.hpp"
#include "codec/jpeg/markers.hpp"
#include "codec/jpeg/tables.hpp"

namespace augmill {
namespace {

using kernels::CodeBook;
using kernels::McuShape;
using kernels::tile_width;

// The DCT leaves its results eight times too large. The reciprocals are exact for all that it can give.
kernels::Divisors divisors_of(const QuantisationTable& table) {
  kernels::Divisors divisors{};
  for (std::size_t i = 0; i < table.size(); ++i) {
    const unsigned divisor = 8U * table[i], shift = std::bit_width(divisor - 1) - 1;
    divisors.half[i] = divisor / 2;
    divisors.reciprocal[i] = ((1U << (16 + shift)) + divisor - 1) / divisor;
    divisors.scale[i] = 1U << (16 - shift);
  }
  return divisors;
}

void enter_codes(const ComponentTables& tables, int table, CodeBook& book) {
  const auto enter = [&](int run, int size, std::uint64_t bits, int length) {
    book.codes[CodeBook::index(table, run, size)] = bits << size;
    book.lengths[CodeBook::index(table, run, size)] = length + size;
  };
  for_each_code(tables.dc, [&](HuffmanCode code) { enter(CodeBook::dc_run, code.size(), code.bits, code.length); });

  std::array<HuffmanCode, 256> ac;
  for_each_code(tables.ac, [&](HuffmanCode code) { ac[code.symbol] = code; });
  const HuffmanCode end_of_block = ac[0], sixteen_zeros = ac[0xF0];
  std::uint64_t prefix = 0;
  for (int run = 0; run < CodeBook::dc_run; ++run) {
    if (run > 0 && run % 16 == 0) prefix = prefix << sixteen_zeros.length | sixteen_zeros.bits;
    enter(run, 0, end_of_block.bits, end_of_block.length);
    for (int size = 1; size <= 10; ++size) {
      const HuffmanCode code = ac[run % 16 << 4 | size];
      enter(run, size, prefix << code.length | code.bits, run / 16 * sixteen_zeros.length + code.length);
    }
  }
}

void append_bytes(Bytes& file, std::initializer_list<int> bytes) {
  for (const int byte : bytes) file.push_back(static_cast<std::uint8_t>(byte));
}

void start_segment(Bytes& file, std::uint8_t code, int payload) {
  append_bytes(file, {0xFF, code, (payload + 2) >> 8, payload + 2});
}

void append_huffman_table(Bytes& file, int id, const HuffmanSpec& spec) {
  const int symbols = std::accumulate(spec.counts.begin(), spec.counts.end(), 0);
  start_segment(file, marker::dht, 17 + symbols);
  append_bytes(file, {id});
  file.insert(file.end(), spec.counts.begin(), spec.counts.end());
  file.insert(file.end(), spec.symbols.begin(), spec.symbols.begin() + symbols);
}

void append_headers(Bytes& file, Size size, McuShape shape, const std::array<ComponentTables, 2>& tables) {
  const int components = shape.color ? 3 : 1, table_count = shape.color ? 2 : 1;
  append_bytes(file, {0xFF, marker::soi});
  start_segment(file, marker::app0, 14);
  append_bytes(file, {'J', 'F', 'I', 'F', 0, 1, 1, 0, 0, 1, 0, 1, 0, 0});  // Version 1.01, square pixels, no thumbnail.
  for (int id = 0; id < table_count; ++id) {
    start_segment(file, marker::dqt, 65);
    append_bytes(file, {id});
    for (const int at : zigzag) append_bytes(file, {tables[id].quantisation[at]});
  }
  start_segment(file, marker::sof0, 6 + 3 * components);
  append_bytes(file, {8, size.height >> 8, size.height, size.width >> 8, size.width, components});
  append_bytes(file, {1, shape.across << 4 | shape.down, 0});
  if (shape.color) append_bytes(file, {2, 0x11, 1, 3, 0x11, 1});
  for (int id = 0; id < table_count; ++id) {
    append_huffman_table(file, id, tables[id].dc);
    append_huffman_table(file, 0x10 | id, tables[id].ac);
  }
  start_segment(file, marker::sos, 4 + 2 * components);
  append_bytes(file, {components, 1, 0});
  if (shape.color) append_bytes(file, {2, 0x11, 3, 0x11});
  append_bytes(file, {0, 63, 0});
}

// Codes the tiles of one image, in order.
class ScanWriter {  // NOLINT(*-member-init): the buffers are written before they are read.
 public:
  ScanWriter(McuShape shape, const std::array<kernels::Divisors, 2>& divisors, const CodeBook& book, Bytes& file)
      : shape_(shape), divisors_(divisors), book_(book), file_(file) {}

  void write(Pixels tile) {
    const int mcu_width = 8 * shape_.across, mcus = (tile.size.width + mcu_width - 1) / mcu_width;
    const bool whole = tile.size == Size{tile_width, 8 * shape_.down};
    // Letterboxes and warps leave large areas of one colour, whose blocks need transforming only once.
    const bool flat = whole && kernels::is_flat(tile);
    const bool known = flat && flat_ && std::equal(flat_->color.begin(), flat_->color.end(), tile.data);
    if (!known) {
      kernels::transform_tile(tile.size.width == tile_width ? tile : widened(tile, mcus * mcu_width), shape_, divisors_,
                              blocks_.data());
    }
    if (flat && !known) {
      flat_ = FlatTile{{tile.data[0], tile.data[1], tile.data[2]}};
      for (int i = 0; i < shape_.blocks(); ++i) flat_->dc[i] = blocks_[64 * i];
    }

    std::int16_t* block = blocks_.data();
    const int mcu_blocks = shape_.blocks(), luma_blocks = shape_.luma_blocks();
    for (int mcu = 0; mcu < mcus; ++mcu)
      for (int i = 0; i < mcu_blocks; ++i, block += 64) {
        const int component = std::max(i + 1 - luma_blocks, 0);
        if (!whole && component == 0 && lies_outside(tile.size, mcu, i)) {
          std::fill_n(block, 64, 0);
          continue;
        }
        const int dc = known ? flat_->dc[i] : block[0];
        block[0] = static_cast<std::int16_t>(dc - std::exchange(previous_dc_[component], dc));
      }
    kernels::encode_blocks(blocks_.data(), mcus, shape_, flat, book_, bits_);
    if (bits_.next + kernels::most_tile_bytes > unstuffed_.data() + unstuffed_.size()) flush();
  }

  void finish() {
    if (bits_.count > 0) *bits_.next++ |= 0xFF >> bits_.count;
    flush();
  }

 private:
  struct FlatTile {
    std::array<std::uint8_t, 3> color;
    std::array<std::int16_t, 6> dc{};
  };

  // A luma block that only fills up its MCU repeats the DC before it, and has nothing else.
  [[nodiscard]] bool lies_outside(Size tile, int mcu, int block) const {
    return 8 * (mcu * shape_.across + block % shape_.across) >= tile.width ||
           8 * (block / shape_.across) >= tile.height;
  }

  // A copy that repeats its last column.
  Pixels widened(Pixels tile, int width) {
    const Pixels copy{edge_.data(), {width, tile.size.height}, std::ptrdiff_t{4} * tile_width};
    for (int y = 0; y < tile.size.height; ++y) {
      std::memcpy(copy.row(y), tile.row(y), std::size_t{4} * tile.size.width);
      for (int x = tile.size.width; x < width; ++x) std::memcpy(copy.at(x, y), tile.at(tile.size.width - 1, y), 4);
    }
    return copy;
  }

  void flush() {
    std::array<std::uint8_t, 4 * kernels::most_tile_bytes> stuffed;
    std::uint8_t* to = stuffed.data();
    for (const std::uint8_t* from = unstuffed_.data(); from != bits_.next;) {
      const std::size_t plain = kernels::copy_until_ff(from, bits_.next - from, to);
      from += plain;
      to += plain;
      if (from == bits_.next) break;
      *to++ = *from++;
      *to++ = 0;
    }
    file_.insert(file_.end(), stuffed.data(), to);
    unstuffed_[0] = *bits_.next;
    bits_.next = unstuffed_.data();
  }

  McuShape shape_;
  const std::array<kernels::Divisors, 2>& divisors_;
  const CodeBook& book_;
  Bytes& file_;
  std::array<int, 3> previous_dc_{};
  std::optional<FlatTile> flat_;
  alignas(64) std::array<std::int16_t, 64 * kernels::most_tile_blocks> blocks_;
  alignas(64) std::array<std::uint8_t, 4 * tile_width * 16> edge_{};
  std::array<std::uint8_t, 2 * kernels::most_tile_bytes> unstuffed_;
  kernels::ScanBits bits_{unstuffed_.data()};
};

}  // namespace

JpegEncoder::JpegEncoder(int quality) : quality_(quality), tables_(standard_tables(quality)) {
  for (int table = 0; table < 2; ++table) {
    divisors_[table] = divisors_of(tables_[table].quantisation);
    enter_codes(tables_[table], table, book_);
  }
}

void JpegEncoder::encode(Pixels pixels, int channels, Subsampling subsampling, Bytes& file) const {
  // The luma of three equal channels is exactly their value.
  const McuShape shape =
      channels == 1 ? McuShape{.color = false}
                    : McuShape{subsampling == Subsampling::s444 ? 1 : 2, subsampling == Subsampling::s420 ? 2 : 1};
  const auto [width, height] = pixels.size;
  file.clear();
  append_headers(file, pixels.size, shape, tables_);
  ScanWriter scan(shape, divisors_, book_, file);
  for (int y = 0; y < height; y += 8 * shape.down)
    for (int x = 0; x < width; x += tile_width)
      scan.write(pixels.crop({x, y, std::min(tile_width, width - x), std::min(8 * shape.down, height - y)}));
  scan.finish();
  append_bytes(file, {0xFF, marker::eoi});
}

}  // namespace augmill
