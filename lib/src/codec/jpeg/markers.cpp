#include "codec/jpeg/markers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "augmill/error.hpp"
#include "codec/fields.hpp"

namespace augmill {
namespace {

// 0 follows a literal 0xFF in coded data, 1 is TEM, and 0xFF is padding.
bool starts_segment(std::uint8_t code) {
  return code > 1 && code != 0xFF && (code < marker::rst0 || code > marker::rst7);
}

// 0xC4, 0xC8 and 0xCC lie among the SOF markers, but are none. 0xF7 is that of JPEG-LS.
bool starts_frame(std::uint8_t code) {
  return code == marker::sof0 || code == 0xF7 || ((code & 0xF0) == 0xC0 && (code & 3) != 0);
}

void read_frame(const JpegSegment& frame, JpegHeader& header) {
  const ByteView fields = frame.payload;
  if (header.frame_marker != 0) throw InputError("corrupt JPEG: it has two frame headers");
  if (fields.size() < 6 || fields[5] == 0 || fields.size() != 6U + 3U * fields[5]) {
    throw InputError("corrupt JPEG: the frame header is malformed");
  }
  if (fields[5] > header.components.size()) {
    throw InputError(fmt::format("unsupported: the JPEG has {} components", fields[5]));
  }
  header.frame_marker = frame.marker;
  header.frame_offset = frame.begin;
  header.precision = fields[0];
  header.size = {big_endian16(fields, 3), big_endian16(fields, 1)};
  header.component_count = fields[5];
  for (std::size_t i = 0; i < fields[5]; ++i) {
    header.components[i] = {fields[6 + 3 * i], fields[7 + 3 * i] >> 4, fields[7 + 3 * i] & 15};
  }
}

JpegColors infer_colors(const JpegHeader& header, bool jfif, std::optional<int> adobe_transform) {
  const auto& parts = header.components;
  const bool named_rgb = parts[0].id == 'R' && parts[1].id == 'G' && parts[2].id == 'B';
  const bool untransformed = adobe_transform ? *adobe_transform == 0 : named_rgb;
  switch (header.component_count) {
    case 1: return JpegColors::gray;
    case 3: return untransformed && !jfif ? JpegColors::rgb : JpegColors::ycbcr;
    case 4: return adobe_transform.value_or(0) == 0 ? JpegColors::cmyk : JpegColors::ycck;
    default: return JpegColors::unknown;
  }
}

// Cameras that stream their lines give the height in a DNL segment, straight after the first scan.
int height_after_scan(ByteView file, const JpegSegment& scan) {
  const auto next = next_jpeg_segment(file, scan.end);
  if (!next) throw InputError("truncated: the JPEG ends before it gives its height");
  return next->marker == marker::dnl && next->payload.size() == 2 ? big_endian16(next->payload, 0) : 0;
}

// For each component, one bit for each of its 64 coefficients.
struct Coverage {
  std::array<std::uint64_t, 4> started{}, finished{};

  void add(ByteView scan, const JpegHeader& header) {
    if (scan.empty() || scan.size() != 4U + 2U * scan[0]) return;  // libjpeg will refuse it.
    const ByteView progression = scan.last(3);
    const int first = header.progressive() ? std::min<int>(progression[0], 63) : 0;
    const int last = header.progressive() ? std::min<int>(progression[1], 63) : 63;
    const bool to_last_bit = !header.progressive() || (progression[2] & 15) == 0;
    const std::uint64_t band = (~std::uint64_t{0} << first) & (~std::uint64_t{0} >> (63 - last));
    for (std::size_t listed = 0; listed < scan[0]; ++listed) {
      for (int i = 0; i < header.component_count; ++i) {
        if (header.components[i].id != scan[1 + 2 * listed]) continue;
        started[i] |= band;
        if (to_last_bit) finished[i] |= band;
      }
    }
  }
};

}  // namespace

bool JpegHeader::ordinary() const {
  if (!single_scan() || arithmetic()) return false;
  if (colors != JpegColors::ycbcr) return colors == JpegColors::gray;
  const auto factors = [&](std::size_t i) { return components[i].horizontal << 4 | components[i].vertical; };
  const bool halved = factors(0) == 0x21 || factors(0) == 0x22;
  // libjpeg does not interpolate between fewer than three chroma samples.
  return (factors(0) == 0x11 || (halved && size.width > 4)) && factors(1) == 0x11 && factors(2) == 0x11;
}

std::optional<JpegSegment> next_jpeg_segment(ByteView file, std::size_t from) {
  for (; from + 1 < file.size(); ++from) {
    const void* found = std::memchr(file.data() + from, 0xFF, file.size() - 1 - from);
    if (found == nullptr) break;
    from = static_cast<const std::uint8_t*>(found) - file.data();
    const std::uint8_t code = file[from + 1];
    if (!starts_segment(code)) continue;
    if (code == marker::soi || code == marker::eoi) return JpegSegment{code, from, from + 2};
    if (from + 4 > file.size()) break;
    const std::size_t length = std::max<std::size_t>(big_endian16(file, from + 2), 2);  // It counts itself.
    if (from + 2 + length > file.size()) break;
    return JpegSegment{code, from, from + 2 + length, file.subspan(from + 4, length - 2)};
  }
  return {};
}

JpegHeader read_jpeg_header(ByteView file) {
  JpegHeader header;
  bool jfif = false;
  std::optional<int> adobe_transform;
  std::optional<int> orientation;

  auto segment = next_jpeg_segment(file, 0);
  for (; segment && segment->marker != marker::sos; segment = next_jpeg_segment(file, segment->end)) {
    const ByteView payload = segment->payload;
    switch (segment->marker) {
      case marker::app0: jfif |= payload.size() >= 14 && has_text(payload, {"JFIF\0", 5}); break;
      case marker::app1:
        if (!orientation && has_text(payload, "Exif")) orientation = exif_orientation(payload);
        break;
      case marker::app14:
        if (payload.size() >= 12 && has_text(payload, "Adobe")) adobe_transform = payload[11];
        break;
      case marker::dht: header.has_huffman_tables = true; break;
      case marker::dri: header.restart_interval = payload.size() == 2 ? big_endian16(payload, 0) : 0; break;
      case marker::eoi: throw InputError("truncated: the JPEG ends before its first scan");
      default:
        if (starts_frame(segment->marker)) read_frame(*segment, header);
    }
  }
  if (!segment) throw InputError("truncated: the JPEG ends inside its header");
  if (header.frame_marker == 0) throw InputError("corrupt JPEG: it has no frame header");

  header.colors = infer_colors(header, jfif, adobe_transform);
  header.orientation = orientation.value_or(1);
  header.scan_offset = segment->begin;
  header.first_scan_components = segment->payload.empty() ? 0 : segment->payload[0];
  header.height_from_dnl = header.size.height == 0;
  if (header.height_from_dnl) header.size.height = height_after_scan(file, *segment);
  if (header.size.area() == 0) throw InputError("corrupt JPEG: its width or height is 0");
  return header;
}

JpegScans survey_jpeg_scans(ByteView file, const JpegHeader& header) {
  JpegScans scans;
  Coverage coverage;
  // A second SOI starts another image, so the first one has no EOI.
  for (auto segment = next_jpeg_segment(file, header.scan_offset); segment && segment->marker != marker::soi;
       segment = next_jpeg_segment(file, segment->end)) {
    if (segment->marker == marker::eoi) {
      scans.end = segment->end;
      break;
    }
    if (segment->marker == marker::sos) {
      ++scans.count;
      coverage.add(segment->payload, header);
    }
  }
  const auto all_have = [&](const auto& masks, std::uint64_t bits) {
    return std::all_of(masks.begin(), masks.begin() + header.component_count,
                       [&](std::uint64_t mask) { return (mask & bits) == bits; });
  };
  scans.cover_all_components = all_have(coverage.started, 1);
  scans.finished = all_have(coverage.finished, ~std::uint64_t{0});
  return scans;
}

bool ends_in_eoi(ByteView file) { return file.size() >= 2 && has_text(file, "\xFF\xD9", file.size() - 2); }

}  // namespace augmill
