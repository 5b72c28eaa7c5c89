#include <algorithm>
#include <cstring>

#include "ascend/dvpp.hpp"
#include "codec/jpeg/markers.hpp"

namespace augmill::ascend::dvpp {
namespace {

bool sides_within(Size size, int least, int most) {
  return std::min(size.width, size.height) >= least && std::max(size.width, size.height) <= most;
}

// 4:4:4, 4:2:2, 4:2:0 or gray. The hardware also takes 4:4:0, but the start-up test has no such file to try it on.
bool has_common_sampling(const JpegHeader& header) {
  const auto single = [](const JpegComponent& component) { return component.horizontal * component.vertical == 1; };
  const auto& [luma, blue, red, unused] = header.components;
  if (header.colors == JpegColors::gray) return single(luma);
  return luma.vertical <= luma.horizontal && luma.horizontal <= 2 && single(blue) && single(red);
}

// The scan, from its header to the EOI that must follow it; empty if none does.
ByteView only_scan(ByteView file, const JpegHeader& header) {
  const auto scan = next_jpeg_segment(file, header.scan_offset);
  const auto next = scan ? next_jpeg_segment(file, scan->end) : std::nullopt;
  if (!next || next->marker != marker::eoi) return {};
  return file.subspan(header.scan_offset, next->end - header.scan_offset);
}

// The CPU's decoder forgives a wrong number; nothing says that DVPP does.
bool restarts_in_order(ByteView scan) {
  int expected = 0;
  const std::uint8_t* const last = &scan.back();
  for (const auto* at = scan.data();
       (at = static_cast<const std::uint8_t*>(std::memchr(at, 0xFF, last - at))) != nullptr;) {
    const std::uint8_t code = *++at;
    if (code >= marker::rst0 && code <= marker::rst7 && code != marker::rst0 + expected++ % 8) return false;
  }
  return true;
}

// All that decoding needs. DVPP might act on EXIF orientation, which is ours to apply.
std::vector<ByteView> without_metadata(ByteView file) {
  const JpegHeader header = read_jpeg_header(file);
  std::vector<ByteView> parts;
  for (auto segment = next_jpeg_segment(file, 0); segment && segment->marker != marker::sos;
       segment = next_jpeg_segment(file, segment->end)) {
    const bool needed = segment->marker <= marker::app0 || segment->marker == marker::app14;
    if (needed) parts.push_back(file.subspan(segment->begin, segment->end - segment->begin));
  }
  parts.push_back(only_scan(file, header));
  return parts;
}

std::int64_t rounded_up(std::int64_t value, std::int64_t step) { return (value + step - 1) / step * step; }

}  // namespace

UnsupportedReason against(const EncodedImage& source) {
  if (source.format != Format::jpeg) return "not a JPEG";
  if (source.via_raster) return "input.window";
  const JpegHeader header = read_jpeg_header(source.bytes);
  if (header.progressive()) return "progressive JPEG";
  if (header.colors != JpegColors::gray && header.colors != JpegColors::ycbcr) return "CMYK or RGB JPEG";
  if (!has_common_sampling(header)) return "unusual subsampling";
  if (!sides_within(header.size, 32, 16384)) return "a side is outside 32 to 16384 pixels";
  const ByteView scan = only_scan(source.bytes, header);
  const bool baseline = header.frame_marker == marker::sof0 && header.single_scan() && header.has_huffman_tables &&
                        !header.height_from_dnl && !scan.empty();
  return baseline && (header.restart_interval == 0 || restarts_in_order(scan)) ? "" : "not a plain baseline JPEG";
}

Tensor decode(AclStream& stream, const EncodedImage& source) {
  const std::vector<ByteView> parts = without_metadata(source.bytes);
  std::int64_t length = 0;
  for (const ByteView part : parts) length += std::ssize(part);
  const Tensor file = stream.upload({length}, acl::uint8, [&](void* memory) {
    auto* to = static_cast<std::uint8_t*>(memory);
    for (const ByteView part : parts) to = std::copy_n(part.data(), part.size(), to);
  });
  Tensor image = stream.allocate(dims_of({source.stored, source.channels}), acl::uint8);
  stream.launch(stream.cann().decode_jpeg, stream.describe(file), source.channels, /*reserved*/ true,
                stream.describe(image, acl::nhwc));
  return image;
}

UnsupportedReason against(const WriteOptions& options, Shape shape) {
  if (options.format != OutputFormat::jpeg) return "not a JPEG";
  if (options.subsampling != Subsampling::s420 && shape.channels == 3) return "not 4:2:0";
  if (!sides_within(shape.size, 32, 8192)) return "a side is outside 32 to 8192 pixels";
  return shape.size.width % 2 == 0 && shape.size.height % 2 == 0 ? "" : "a side is odd";
}

ByteView encode(const Tensor& image, int quality) {
  AclStream& stream = *image.stream;
  const Size size = shape_of(image).size;
  // The vendor's formula. Noise at a high quality needs more, and what DVPP does then is not documented.
  const std::int64_t capacity =
      rounded_up(rounded_up(size.width, 16) * rounded_up(size.height, 16) * 3 / 2 + 768, 2 << 20);
  const Tensor output = stream.allocate({capacity}, acl::uint8);
  aclTensor* descriptor = stream.describe(output);
  stream.launch(stream.cann().encode_jpeg, stream.describe(image, acl::nhwc), quality, descriptor);
  ByteView file = stream.download_written(output, descriptor);

  constexpr std::int64_t slack = 4096;  // A file this close to the capacity may have been cut to fit.
  const bool fits = std::ssize(file) < capacity - slack;
  for (int padding = 0; padding < slack && file.size() > 4 && !ends_in_eoi(file); ++padding)
    file = file.first(file.size() - 1);
  if (!fits || file.size() <= 4 || file[0] != 0xFF || file[1] != marker::soi || !ends_in_eoi(file)) {
    throw UnsupportedOperation("DVPP gave no whole file", "acldvppEncodeJpeg gave no whole file");
  }
  return file;
}

}  // namespace augmill::ascend::dvpp
