#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "codec/jpeg/tables.hpp"
#include "plan/geometry.hpp"
#include "util/bytes.hpp"

namespace augmill {

inline constexpr std::string_view jpeg_cut_short = "truncated: the JPEG's data ends before its last pixel";
inline constexpr std::string_view jpeg_bad_code = "corrupt JPEG: its coded pixels are damaged";

// The one Huffman-coded scan of a sequential JPEG, with tables that libjpeg has checked.
struct JpegScan {
  static constexpr int max_blocks = 10;

  ByteView data;  // It starts with the coded bytes, and may go on past them.
  Size pixels, mcus;
  Size mcu_blocks;                           // Of the component with most.
  int blocks = 0;                            // In an MCU.
  std::array<int, max_blocks> components{};  // Of each of them.
  std::array<ComponentTables, 4> tables;     // By component.
  int restart_interval = 0;                  // In MCUs.
};

// Decoded MCUs. Each is its blocks one after the other, and each block its coefficients along the zigzag.
struct McuRun {
  const std::int16_t* coefficients = nullptr;
  int count = 0;
  std::ptrdiff_t stride = 0;
};

// Gives the MCUs of a scan in order.
class McuSource {
 public:
  virtual ~McuSource() = default;

  // At most `most`, which last until the next call; none if the source has given up.
  virtual McuRun decode(int most) = 0;

  virtual void skip(int count) = 0;
};

// A window on the coded bytes without their stuffing, so that reading bits needs no checks.
class ScanWindow {
 public:
  // A reader may overrun the bytes by this much, which is more than one MCU can take.
  static constexpr std::size_t slack = 256 * JpegScan::max_blocks + 64;

  void start(ByteView data);

  // Drops the bytes before `position`, which is in bits, and fills up to `wanted` bytes. Returns the new position.
  std::size_t top_up(std::size_t position, std::size_t wanted);

  // Skips to the next marker. If it is a restart marker, returns its number and starts afresh after it; or else -1.
  int pass_restart_marker();

  [[nodiscard]] const std::uint8_t* bytes() const { return bytes_.data(); }
  [[nodiscard]] std::size_t bits() const { return 8 * filled_; }
  [[nodiscard]] std::size_t bytes_unread() const { return at_marker_ ? 0 : unread_.size(); }

 private:
  ByteView unread_;
  Bytes bytes_;
  std::size_t filled_ = 0;
  bool at_marker_ = false;  // Or at the end of the data. The marker's code is first in `unread_`.
};

}  // namespace augmill
