#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "plan/geometry.hpp"
#include "util/bytes.hpp"

// What a JPEG's markers say, found without libjpeg and without decoding. Failures are InputErrors.

namespace augmill {

// The byte that follows 0xFF.
namespace marker {
inline constexpr std::uint8_t sof0 = 0xC0;   // Baseline.
inline constexpr std::uint8_t sof1 = 0xC1;   // Extended sequential.
inline constexpr std::uint8_t sof2 = 0xC2;   // Progressive.
inline constexpr std::uint8_t dht = 0xC4;    // Huffman tables.
inline constexpr std::uint8_t sof9 = 0xC9;   // Sequential, arithmetic coding.
inline constexpr std::uint8_t sof10 = 0xCA;  // Progressive, arithmetic coding.
inline constexpr std::uint8_t rst0 = 0xD0, rst7 = 0xD7;
inline constexpr std::uint8_t soi = 0xD8, eoi = 0xD9;
inline constexpr std::uint8_t sos = 0xDA;  // A scan's header; its coded data follows.
inline constexpr std::uint8_t dqt = 0xDB;  // Quantisation tables.
inline constexpr std::uint8_t dnl = 0xDC;  // The height, after the first scan.
inline constexpr std::uint8_t dri = 0xDD;  // The restart interval.
inline constexpr std::uint8_t app0 = 0xE0, app1 = 0xE1, app14 = 0xEE;
}  // namespace marker

struct JpegSegment {
  std::uint8_t marker = 0;
  std::size_t begin = 0, end = 0;  // In the file: from the marker's 0xFF to just past the payload.
  ByteView payload;                // What follows the length.
};

// The first segment at or after `from`, past any coded data, restart markers and padding; nothing if the file ends
// first.
//   for (auto s = next_jpeg_segment(file, 0); s && s->marker != marker::sos; s = next_jpeg_segment(file, s->end))
std::optional<JpegSegment> next_jpeg_segment(ByteView file, std::size_t from);

enum class JpegColors : std::uint8_t { gray, ycbcr, rgb, cmyk, ycck, unknown };

struct JpegComponent {
  int id = 0;
  int horizontal = 1, vertical = 1;  // Sampling factors.
};

// All that stands before the first scan's coded data.
struct JpegHeader {
  std::uint8_t frame_marker = 0;  // Which SOF.
  std::size_t frame_offset = 0;   // Of that segment.
  int precision = 8;
  Size size;
  bool height_from_dnl = false;  // The frame itself says 0.
  int component_count = 0;
  std::array<JpegComponent, 4> components;
  JpegColors colors = JpegColors::unknown;  // As libjpeg infers them.
  int restart_interval = 0;                 // In MCUs.
  bool has_huffman_tables = false;          // Motion JPEG frames leave out the standard ones.
  int orientation = 1;                      // EXIF.
  std::size_t scan_offset = 0;              // Of the first SOS segment.
  int first_scan_components = 0;

  [[nodiscard]] bool progressive() const { return frame_marker == marker::sof2 || frame_marker == marker::sof10; }
  [[nodiscard]] bool arithmetic() const { return frame_marker >= marker::sof9; }
  [[nodiscard]] bool single_scan() const { return !progressive() && first_scan_components == component_count; }

  // What nearly all cameras and programs write: one Huffman scan of gray, or of YCbCr in 4:4:4, 4:2:2 or 4:2:0.
  [[nodiscard]] bool ordinary() const;
};

// Touches a few bytes of each segment. Refuses a malformed header, but no kind of coding.
JpegHeader read_jpeg_header(ByteView file);

struct JpegScans {
  int count = 0;
  bool cover_all_components = false;  // Each has at least its DC coefficients.
  bool finished = false;              // Every bit of every coefficient has its scan.
  std::optional<std::size_t> end;     // Just past the first image's EOI, if it has one.
};

// Passes over all the coded data, at about the speed of memchr.
JpegScans survey_jpeg_scans(ByteView file, const JpegHeader& header);

// Whether the last two bytes are EOI.
bool ends_in_eoi(ByteView file);

}  // namespace augmill
