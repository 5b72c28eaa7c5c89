#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "codec/convert.hpp"
#include "codec/error_trap.hpp"
#include "codec/formats.hpp"
#include "codec/jpeg/baseline_decoder.hpp"
#include "codec/jpeg/libjpeg.hpp"
#include "codec/jpeg/markers.hpp"

namespace augmill {
namespace {

// The bytes to give libjpeg, and what their markers say about how to read them.
struct JpegStream {
  ByteView bytes;
  bool maybe_cut = false;  // It does not end in EOI, so only decoding the last row shows that all the pixels are there.
  bool smoothed = false;   // The encoder left out scans, and libjpeg estimates them from the surrounding blocks.
};

// A download into a preallocated file leaves zeros, which would decode as a made-up lower half.
ByteView without_zero_tail(ByteView file) {
  constexpr std::size_t plausible = 64;  // Real data may end in a few.
  std::size_t end = file.size();
  while (end > 0 && file[end - 1] == 0) --end;
  return file.first(std::min(file.size(), end + plausible));
}

JpegStream check_scans(ByteView file, const JpegHeader& header) {
  if (header.single_scan() && ends_in_eoi(file)) return {.bytes = file};

  const JpegScans scans = survey_jpeg_scans(file, header);
  if (scans.count > max_jpeg_scans && !header.single_scan()) {
    throw InputError(
        fmt::format("unsupported: the JPEG has {} scans, and the limit is {}", scans.count, max_jpeg_scans));
  }
  if (!header.single_scan() && !(scans.end ? scans.cover_all_components : scans.finished)) {
    throw InputError("truncated: the JPEG ends before its last scan");
  }
  if (scans.end)
    return {.bytes = file, .maybe_cut = !ends_in_eoi(file), .smoothed = header.progressive() && !scans.finished};
  // An arithmetic decoder reads on past the end of its data by design, so it would never notice a cut.
  if (header.arithmetic()) throw InputError("truncated: the arithmetic-coded JPEG has no end marker");
  return {.bytes = without_zero_tail(file), .maybe_cut = true};
}

// libjpeg wants the height in the frame header.
Bytes with_height_in_frame(ByteView file, const JpegHeader& header) {
  Bytes copy(file.begin(), file.end());
  copy[header.frame_offset + 5] = static_cast<std::uint8_t>(header.size.height >> 8);
  copy[header.frame_offset + 6] = static_cast<std::uint8_t>(header.size.height);
  return copy;
}

// Decodes one image. libjpeg's state is made afresh, which takes a microsecond: a reused one would lend its tables to
// a file that lacks its own.
class JpegReader {
 public:
  explicit JpegReader(BaselineDecoder& baseline) : baseline_(baseline) {
    info_.err = jpeg_std_error(&errors_);
    errors_.error_exit = on_error;
    errors_.emit_message = on_message;
    info_.client_data = this;
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  ~JpegReader() { jpeg_destroy_decompress(&info_); }

  // libjpeg reads and checks the headers of every file, and makes the pixels of those that BaselineDecoder does not.
  Pixels read(const JpegStream& stream, const JpegHeader& header, J_COLOR_SPACE colors, const DecodeRegion& window,
              PixelBuffer& buffer) {
    trap_.call([&] { start(stream.bytes, colors, window.scale_num); });
    const bool one_huffman_scan = header.single_scan() && !header.arithmetic();
    if (header.ordinary() && (window.scale_num == 8 || window.reduction == Reduction::lowest_frequencies) &&
        in_order()) {
      const int channels = colors == JCS_GRAYSCALE ? 1 : 3;
      if (const auto pixels = baseline_.decode(scan(), window, channels, stream.maybe_cut, buffer)) return *pixels;
    } else if (one_huffman_scan) {
      baseline_.check(scan(), window, stream.maybe_cut);
    }
    if (one_huffman_scan) drop_fill_bytes();

    Pixels pixels;
    Rect area;
    trap_.call([&] {
      area = crop(stream.smoothed ? whole(output_size()) : window.region);
      if (area.y > 0) jpeg_skip_scanlines(&info_, area.y);
      pixels = buffer.reshape(area.size());
      read_rows(pixels);
      if (!one_huffman_scan) read_to_end();
    });
    if (colors == JCS_GRAYSCALE) spread_gray(pixels);
    return pixels.crop({window.region.x - area.x, window.region.y - area.y, window.region.width, window.region.height});
  }

 private:
  [[nodiscard]] Size output_size() const {
    return {static_cast<int>(info_.output_width), static_cast<int>(info_.output_height)};
  }

  // Whether the scan lists its components as the frame does.
  [[nodiscard]] bool in_order() const {
    for (int i = 0; i < info_.comps_in_scan; ++i)
      if (info_.cur_comp_info[i]->component_index != i) return false;
    return true;
  }

  [[nodiscard]] JpegScan scan() const {
    const auto size = [](auto width, auto height) { return Size{static_cast<int>(width), static_cast<int>(height)}; };
    JpegScan scan{
        .data = {info_.src->next_input_byte, info_.src->bytes_in_buffer},
        .pixels = size(info_.image_width, info_.image_height),
        .mcus = size(info_.MCUs_per_row, info_.MCU_rows_in_scan),
        // The MCU of a lone component is one block, whatever its sampling factors say.
        .mcu_blocks = info_.comps_in_scan == 1 ? size(1, 1) : size(info_.max_h_samp_factor, info_.max_v_samp_factor),
        .blocks = info_.blocks_in_MCU,
        .restart_interval = static_cast<int>(info_.restart_interval)};
    std::copy_n(info_.MCU_membership, scan.blocks, scan.components.begin());
    for (int i = 0; i < info_.comps_in_scan; ++i) {
      const jpeg_component_info& component = *info_.cur_comp_info[i];
      scan.tables[i] = tables_of(*component.quant_table, *info_.dc_huff_tbl_ptrs[component.dc_tbl_no],
                                 *info_.ac_huff_tbl_ptrs[component.ac_tbl_no]);
    }
    return scan;
  }

  // The defaults are the accurate ones: the integer DCT and fancy upsampling.
  void start(ByteView bytes, J_COLOR_SPACE colors, int scale_num) {
    jpeg_create_decompress(&info_);
    jpeg_mem_src(&info_, bytes.data(), bytes.size());
    info_.src->resync_to_restart = on_unexpected_marker;
    jpeg_read_header(&info_, TRUE);
    info_.out_color_space = colors;
    info_.scale_num = scale_num;
    info_.scale_denom = 8;
    jpeg_start_decompress(&info_);
  }

  // libjpeg passes over a repeated 0xFF in a scan, but its quick path leaves what it misread there in the block.
  void drop_fill_bytes() {
    const ByteView data{info_.src->next_input_byte, info_.src->bytes_in_buffer};
    if (memmem(data.data(), data.size(), "\xFF\xFF\0", 3) == nullptr) return;
    for (const std::uint8_t byte : data)
      if (byte != 0xFF || unfilled_.empty() || unfilled_.back() != 0xFF) unfilled_.push_back(byte);
    info_.src->next_input_byte = unfilled_.data();
    info_.src->bytes_in_buffer = unfilled_.size();
  }

  // Leaves out the columns beside the region, and returns the area to decode.
  // Upsampling treats the edge of that area as the edge of the image, so it has a margin, and starts on an MCU.
  Rect crop(Rect region) {
    const int mcu_height = info_.max_v_samp_factor * static_cast<int>(info_.scale_num);
    const int top = std::max(region.y - 1, 0) / mcu_height * mcu_height;
    // With a factor of 4, a scaled IDCT may enlarge the chroma, and libjpeg 2.1 then gets its cropped width wrong.
    const bool croppable = std::max(info_.max_h_samp_factor, info_.max_v_samp_factor) < 4;
    // Two chroma samples, since libjpeg does not interpolate fewer than three.
    const int margin = croppable ? 2 * info_.max_h_samp_factor : output_size().width;
    auto left = static_cast<JDIMENSION>(std::max(region.x - margin, 0));
    auto width = static_cast<JDIMENSION>(std::min(region.right() + margin, output_size().width)) - left;
    jpeg_crop_scanline(&info_, &left, &width);
    return {static_cast<int>(left), top, static_cast<int>(width), region.bottom() - top};
  }

  void read_rows(Pixels pixels) {
    for (int y = 0; y < pixels.size.height;) {
      RowBatch batch(pixels, y);
      const JDIMENSION done = jpeg_read_scanlines(&info_, batch.rows.data(), batch.count);
      if (done == 0) trap_.fail("the region to decode lies outside the JPEG");
      y += static_cast<int>(done);
    }
  }

  // Not with jpeg_skip_scanlines: once rows have been read, libjpeg 2.1 can lose its place there, and loop for ever.
  void read_to_end() {
    if (jpeg_input_complete(&info_) != 0) return;
    auto* const common = reinterpret_cast<j_common_ptr>(&info_);
    JSAMPARRAY row = info_.mem->alloc_sarray(common, JPOOL_IMAGE, 4 * info_.output_width, 1);
    while (info_.output_scanline < info_.output_height) jpeg_read_scanlines(&info_, row, 1);
  }

  [[noreturn]] static void on_error(j_common_ptr info) {
    ErrorTrap& trap = static_cast<JpegReader*>(info->client_data)->trap_;
    switch (info->err->msg_code) {
      case JWRN_HIT_MARKER: trap.fail(jpeg_cut_short);
      case JWRN_HUFF_BAD_CODE: trap.fail(jpeg_bad_code);
      case JERR_OUT_OF_MEMORY: trap.fail("not enough memory to decode the JPEG");
      case JERR_FRACT_SAMPLE_NOTIMPL: trap.fail("unsupported: JPEG with fractional sampling");
      default: trap.fail("corrupt JPEG: ", jpeg_message(info).data());
    }
  }

  // libjpeg only warns when it makes up pixels. These are the warnings that leave every pixel as it was written.
  static void on_message(j_common_ptr info, int intensity) {
    constexpr std::array harmless{JWRN_ADOBE_XFORM, JWRN_BOGUS_PROGRESSION, JWRN_EXTRANEOUS_DATA,
                                  JWRN_JFIF_MAJOR,  JWRN_JPEG_EOF,          JWRN_NOT_SEQUENTIAL};
    if (intensity < 0 && std::ranges::find(harmless, info->err->msg_code) == harmless.end()) on_error(info);
  }

  // A restart marker with the wrong number is harmless, unless intervals were lost; then the data runs out early.
  static boolean on_unexpected_marker(j_decompress_ptr info, int /*expected*/) {
    auto& reader = *static_cast<JpegReader*>(info->client_data);
    if (info->unread_marker < marker::rst0 || info->unread_marker > marker::rst7) reader.trap_.fail(jpeg_cut_short);
    info->unread_marker = 0;
    return TRUE;
  }

  BaselineDecoder& baseline_;
  jpeg_decompress_struct info_{};
  jpeg_error_mgr errors_{};
  ErrorTrap trap_;
  Bytes unfilled_;
};

void require_supported(const JpegHeader& header) {
  constexpr std::array decodable{marker::sof0, marker::sof1, marker::sof2, marker::sof9, marker::sof10};
  if (std::ranges::find(decodable, header.frame_marker) == decodable.end()) {
    throw InputError((header.frame_marker & 3) == 3 ? "unsupported: lossless JPEG" : "unsupported: hierarchical JPEG");
  }
  if (header.precision != 8) throw InputError(fmt::format("unsupported: {}-bit JPEG", header.precision));
  if (header.colors == JpegColors::unknown) {
    throw InputError(fmt::format("unsupported: the JPEG has {} components", header.component_count));
  }
  require_sides_within(JPEG_MAX_DIMENSION, header.size, "JPEG");
}

}  // namespace

EncodedImage inspect_jpeg(ByteView file) {
  const JpegHeader header = read_jpeg_header(file);
  require_supported(header);
  const Scales scales = header.ordinary()             ? Scales::eighths
                        : header.component_count == 4 ? Scales::full
                                                      : Scales::powers_of_two;
  const int channels = header.colors == JpegColors::gray ? 1 : 3;
  return {file, Format::jpeg, header.size, channels, header.orientation, scales, {.channels = channels}};
}

Pixels decode_jpeg_window(const EncodedImage& source, const DecodeRegion& window, BaselineDecoder& baseline,
                          PixelBuffer& buffer) {
  const JpegHeader header = read_jpeg_header(source.bytes);
  const Bytes mended = header.height_from_dnl ? with_height_in_frame(source.bytes, header) : Bytes{};
  const JpegStream stream = check_scans(mended.empty() ? source.bytes : mended, header);

  const bool has_luma = header.colors == JpegColors::gray || header.colors == JpegColors::ycbcr;
  if (header.colors == JpegColors::gray || (has_luma && source.channels == 1)) {
    return JpegReader(baseline).read(stream, header, JCS_GRAYSCALE, window, buffer);
  }
  const bool inks = header.component_count == 4;
  const Pixels pixels = JpegReader(baseline).read(stream, header, inks ? JCS_CMYK : JCS_EXT_RGBX, window, buffer);
  if (inks) inks_to_rgb(pixels);
  if (source.channels == 1) reduce_to_luma(pixels);
  return pixels;
}

}  // namespace augmill
