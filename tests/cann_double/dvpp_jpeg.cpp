#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "image.hpp"

// After <cstdio>, which it needs.
#include <jpeglib.h>

using namespace cann_double;

namespace {

// Like a device at its worst, it makes up the pixels that a damaged file lacks and says nothing.
jpeg_error_mgr* forgiving(jpeg_error_mgr& errors) {
  jpeg_std_error(&errors);
  errors.emit_message = [](j_common_ptr, int) {};
  errors.error_exit = [](j_common_ptr) { require(false, "the JPEG's header is sound"); };
  return &errors;
}

void read_jpeg(const View& file, const Image& image) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct info{};
  info.err = forgiving(errors);
  jpeg_create_decompress(&info);
  jpeg_mem_src(&info, file.bytes, file.count());
  jpeg_save_markers(&info, JPEG_APP0 + 1, 16);
  jpeg_read_header(&info, TRUE);
  const std::uint8_t* end = file.bytes + file.count();
  require(info.marker_list == nullptr && end[-2] == 0xFF && end[-1] == 0xD9, "the file has no EXIF, and ends in EOI");
  require(!info.progressive_mode && !info.arith_code && !jpeg_has_multiple_scans(&info), "the file is baseline");
  require(info.jpeg_color_space == JCS_YCbCr || info.jpeg_color_space == JCS_GRAYSCALE, "the file is YCbCr or gray");
  require(info.max_h_samp_factor <= 2 && info.max_v_samp_factor <= 2, "the sampling is one that the hardware has");
  require(std::cmp_equal(info.image_width, image.width) && std::cmp_equal(info.image_height, image.height),
          "the output has the file's size");
  info.out_color_space = image.channels == 1 ? JCS_GRAYSCALE : quirk("bgr_decode") ? JCS_EXT_BGR : JCS_RGB;
  jpeg_start_decompress(&info);
  for (int y = 0; y < image.height; ++y) {
    JSAMPROW row = image.at(0, y);
    jpeg_read_scanlines(&info, &row, 1);
  }
  jpeg_destroy_decompress(&info);
  if (image.height % 2 == 1 && quirk("even_decode")) {
    std::fill_n(image.at(0, image.height - 1), image.width * image.channels, 0);
  }
}

std::vector<std::uint8_t> write_jpeg(const Image& image, int quality) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct info{};
  info.err = forgiving(errors);
  jpeg_create_compress(&info);
  unsigned char* memory = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&info, &memory, &size);
  info.image_width = image.width;
  info.image_height = image.height;
  info.input_components = image.channels;
  info.in_color_space = image.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&info);
  jpeg_set_quality(&info, quirk("fixed_quality") ? 75 : quality, TRUE);
  if (quirk("encode_444")) info.comp_info->h_samp_factor = info.comp_info->v_samp_factor = 1;
  jpeg_start_compress(&info, TRUE);
  for (int y = 0; y < image.height; ++y) {
    JSAMPROW row = image.at(0, y);
    jpeg_write_scanlines(&info, &row, 1);
  }
  jpeg_finish_compress(&info);
  jpeg_destroy_compress(&info);
  std::vector<std::uint8_t> file(memory, memory + size);
  std::free(memory);
  return file;
}

Kernel decode(Arguments& args, In self, std::uint32_t channels, bool recover, Out out) {
  const View file = args.tensor(self);
  require(file.type == uint8 && file.dims.size() == 1 && recover, "the file is a list of bytes, and recovery is on");
  const Image image{args.output(out, uint8, {1, out->dims.at(1), out->dims.at(2), channels}, nhwc),
                    {32, 32, 16384, 16384}};
  return [=] { read_jpeg(file, image); };
}

Kernel encode(Arguments& args, In self, std::uint32_t quality, Out out) {
  const Image image{args.tensor(self, nhwc), {32, 32, 8192, 8192}};
  require(image.width % 2 == 0 && image.height % 2 == 0, "both sides are even");
  require(quality >= 1 && quality <= 100, "the quality is 1 to 100");
  require(!std::exchange(out->encoded_into, true), "the output's descriptor is new");
  const std::int64_t needed = std::int64_t{(image.width + 15) / 16} * ((image.height + 15) / 16) * 384 + 640 + 128;
  const std::int64_t capacity = (needed + 2097151) / 2097152 * 2097152;
  return [=, output = args.output(out, uint8, {capacity})] {
    std::vector<std::uint8_t> file = write_jpeg(image, static_cast<int>(quality));
    // The worst that it could do with a file that does not fit: cut it, and end it properly.
    if (std::ssize(file) > capacity - 64) file.erase(file.begin() + capacity - 64, file.end() - 2);
    if (quirk("padded_jpeg")) file.resize(file.size() + 37);
    std::ranges::copy(file, output.bytes);
    if (!quirk("no_encoded_length")) out->dims = {std::ssize(file)};
  };
}

}  // namespace

CANN_OPERATOR(acldvppDecodeJpeg, (In self, std::uint32_t channels, bool recover, Out out),
              decode(args, self, channels, recover, out))
CANN_OPERATOR(acldvppEncodeJpeg, (In self, std::uint32_t quality, Out out), encode(args, self, quality, out))
