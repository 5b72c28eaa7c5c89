#include "codec/jpeg/speculative_decoder.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

namespace augmill {
namespace {

using kernels::Stream;

constexpr std::size_t least_scan_bytes = 4096;  // Below this, building the tables takes longer than they save.

// The coefficients of all the stretches should stay in the second-level cache, but flat areas make many of few bits.
constexpr std::size_t usual_stretch_output = std::size_t{160} << 10, stretch_capacity = std::size_t{512} << 10;
constexpr std::size_t least_stretch_bytes = 1024;  // More than any run-up.
constexpr double most_stretch_bytes = 16384;

// How far a decoder runs to fall into step, for each block of an MCU. Then about one guess in forty is wrong.
constexpr std::size_t run_up_bytes = 128;

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

}  // namespace

bool SpeculativeDecoder::start(const JpegScan& scan, int needed) {
  if (scan.restart_interval != 0 || scan.data.size() < least_scan_bytes || !prepare_tables(scan)) return false;
  if (memory_.empty()) {
    memory_.resize((stretches_.size() * stretch_capacity + HuffmanLookup::most_mcu_bytes) / 2);
    std::int16_t* begin = memory_.data() + -address_of(memory_.data()) % HuffmanLookup::most_mcu_bytes / 2;
    for (Stretch& stretch : stretches_) stretch.begin = std::exchange(begin, begin + stretch_capacity / 2);
  }
  scan_ = &scan;
  window_.start(scan.data);
  current_ = stretches_.size();
  position_ = 0;
  needed_ = needed;
  decoded_ = 0;
  dc_ = {};
  gave_up_ = false;
  return true;
}

bool SpeculativeDecoder::prepare_tables(const JpegScan& scan) {
  const auto same_codes = [](const ComponentTables& a, const ComponentTables& b) {
    return a.dc == b.dc && a.ac == b.ac;
  };
  if (tables_for_.blocks == scan.blocks && std::ranges::equal(tables_for_.tables, scan.tables, same_codes)) return true;
  if (!tables_) tables_ = std::make_unique_for_overwrite<HuffmanLookup>();
  tables_for_ = {};
  if (!tables_->build(scan)) return false;
  tables_for_ = scan;
  return true;
}

// Cuts the next bits into equal stretches, and guesses where an MCU starts near each cut.
std::span<Stream> SpeculativeDecoder::plan_streams(std::span<Stream> streams) {
  const auto bytes_in_window = (window_.bits() - position_) / 8;
  const auto bytes_left = static_cast<double>(bytes_in_window + window_.bytes_unread());
  const double bytes_an_mcu = bytes_left / std::max(static_cast<double>(scan_->mcus.area() - decoded_), 1.0);
  const double bytes_needed = std::max(bytes_an_mcu * (needed_ - decoded_), 0.0) + 64;
  const double longest = std::clamp(bytes_an_mcu * usual_stretch_output / tables_->mcu_bytes, 2.0 * least_stretch_bytes,
                                    most_stretch_bytes);
  const double rounds = std::ceil(bytes_needed / (longest * static_cast<double>(streams.size())));
  const auto bytes = static_cast<std::size_t>(bytes_needed / rounds);
  position_ = window_.top_up(position_, bytes + ScanWindow::slack);

  // The last byte may end in padding.
  const std::size_t available = std::max(window_.bits(), position_ + 8) - 7 - position_;
  const std::size_t bits = std::min(8 * bytes, available);
  streams = streams.first(std::clamp<std::size_t>(bits / 8 / least_stretch_bytes, 1, streams.size()));
  streams[0].position = position_;
  for (std::size_t i = 1; i < streams.size(); ++i) {
    const std::size_t cut = position_ + bits * i / streams.size();
    streams[i] = {cut - 8 * run_up_bytes * scan_->blocks, cut, HuffmanLookup::most_mcu_bytes - 2,
                  std::numeric_limits<std::uintptr_t>::max()};
  }
  kernels::run_streams(*tables_, window_.bytes(), streams.subspan(1), /*store=*/false);
  for (std::size_t i = 0; i < streams.size(); ++i)
    streams[i].end = i + 1 < streams.size() ? streams[i + 1].position : position_ + bits;
  return streams;
}

void SpeculativeDecoder::decode_stretches() {
  std::array<Stream, kernels::most_streams> all;
  const std::span<Stream> streams = plan_streams(all);
  for (Stretch& stretch : stretches_) stretch.count = stretch.given = 0;
  for (std::size_t i = 0; i < streams.size(); ++i) {
    const Stretch& stretch = stretches_[i];
    std::memset(stretch.begin, 0, stretch.dirty_bytes);
    streams[i].cursor = address_of(stretch.begin) - 2;
    streams[i].limit = address_of(stretch.begin) + stretch_capacity - 4 * HuffmanLookup::most_mcu_bytes;
  }
  kernels::run_streams(*tables_, window_.bytes(), streams, /*store=*/true);

  bool in_step = true;
  for (std::size_t i = 0; i < streams.size(); ++i) {
    Stretch& stretch = stretches_[i];
    const std::size_t bytes = streams[i].cursor + 2 - address_of(stretch.begin);
    stretch.dirty_bytes = bytes + 8;
    if (!in_step) continue;
    const bool whole_mcus = bytes % tables_->mcu_bytes == 0, cut = streams[i].position > window_.bits();
    stretch.count = static_cast<int>(bytes / tables_->mcu_bytes);
    if (cut) stretch.count = 0;
    if (whole_mcus) stretch.begin[bytes / 2] = HuffmanLookup::mark;  // It stands for the next MCU's.
    decoded_ += stretch.count;
    position_ = std::min(streams[i].position, window_.bits());
    in_step = whole_mcus && !cut && streams[i].position == streams[i].end;
  }
  current_ = 0;
  gave_up_ = stretches_[0].count == 0;
}

McuRun SpeculativeDecoder::decode(int most) {
  while (current_ < stretches_.size() && stretches_[current_].given == stretches_[current_].count) ++current_;
  if (current_ == stretches_.size() && !gave_up_) decode_stretches();
  if (gave_up_) return {};

  Stretch& stretch = stretches_[current_];
  const int count = std::min(most, stretch.count - stretch.given), stride = tables_->mcu_bytes / 2;
  std::int16_t* const first = stretch.begin + stretch.given * stride;
  stretch.given += count;
  const int luma_blocks = static_cast<int>(scan_->mcu_blocks.area()), blocks = scan_->blocks;
  auto [luma, blue, red] = dc_;
  bool marked = true;
  const auto accumulate = [&](std::int16_t& difference, std::uint16_t& dc) {
    marked &= HuffmanLookup::is_marked(difference);
    dc += difference - HuffmanLookup::mark;
    difference = static_cast<std::int16_t>(dc);
  };
  for (std::int16_t* mcu = first; mcu != first + count * stride; mcu += stride) {
    for (int i = 0; i < luma_blocks; ++i) accumulate(mcu[64 * i], luma);
    if (blocks > luma_blocks) {
      accumulate(mcu[64 * luma_blocks], blue);
      accumulate(mcu[64 * luma_blocks + 64], red);
    }
    marked &= HuffmanLookup::is_marked(mcu[64 * blocks]);  // Or else the last block ran past its end.
  }
  dc_ = {luma, blue, red};
  gave_up_ = !marked;
  return {first, marked ? count : 0, stride};
}

void SpeculativeDecoder::skip(int count) {
  while (count > 0 && !gave_up_) count -= decode(count).count;
}

}  // namespace augmill
