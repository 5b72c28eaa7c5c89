#include <algorithm>
#include <new>

#include "codec/error_trap.hpp"
#include "codec/formats.hpp"
#include "codec/libjpeg.hpp"

namespace augmill {
namespace {

// Encodes one image into memory that is kept between images.
class JpegWriter {
 public:
  explicit JpegWriter(Bytes& memory) : memory_(memory) {
    info_.err = jpeg_std_error(&errors_);
    errors_.error_exit = on_error;
    errors_.emit_message = [](j_common_ptr, int) {};
    info_.client_data = this;
    destination_.init_destination = [](j_compress_ptr info) { of(info).make_room(0); };
    destination_.empty_output_buffer = [](j_compress_ptr info) -> boolean {
      of(info).make_room(of(info).memory_.size());
      return TRUE;
    };
    destination_.term_destination = [](j_compress_ptr) {};
  }
  JpegWriter(const JpegWriter&) = delete;
  JpegWriter& operator=(const JpegWriter&) = delete;
  ~JpegWriter() { jpeg_destroy_compress(&info_); }

  ByteView write(Pixels pixels, int channels, const WriteOptions& options) {
    trap_.call([&] {
      start(pixels.size, channels, options);
      while (info_.next_scanline < info_.image_height) {
        RowBatch batch(pixels, static_cast<int>(info_.next_scanline));
        jpeg_write_scanlines(&info_, batch.rows.data(), batch.count);
      }
      jpeg_finish_compress(&info_);
    });
    return {memory_.data(), memory_.size() - destination_.free_in_buffer};
  }

 private:
  void start(Size size, int channels, const WriteOptions& options) {
    jpeg_create_compress(&info_);
    info_.dest = &destination_;
    info_.image_width = size.width;
    info_.image_height = size.height;
    info_.input_components = 4;
    info_.in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(&info_);
    jpeg_set_quality(&info_, options.quality, /*force_baseline=*/TRUE);
    if (channels == 1) {
      jpeg_set_colorspace(&info_, JCS_GRAYSCALE);  // The luma of three equal channels is exactly their value.
    } else {
      info_.comp_info[0].h_samp_factor = options.subsampling == Subsampling::s444 ? 1 : 2;
      info_.comp_info[0].v_samp_factor = options.subsampling == Subsampling::s420 ? 2 : 1;
    }
    jpeg_start_compress(&info_, TRUE);
  }

  // Offers libjpeg the memory after the first `used` bytes.
  void make_room(std::size_t used) {
    constexpr std::size_t least = std::size_t{64} << 10;
    bool enough = true;
    try {
      memory_.resize(std::max({memory_.size(), 2 * used, least}));
    } catch (const std::bad_alloc&) {
      enough = false;
    }
    if (!enough) trap_.fail("not enough memory to encode the JPEG");
    destination_.next_output_byte = memory_.data() + used;
    destination_.free_in_buffer = memory_.size() - used;
  }

  static JpegWriter& of(j_compress_ptr info) { return *static_cast<JpegWriter*>(info->client_data); }

  [[noreturn]] static void on_error(j_common_ptr info) {
    static_cast<JpegWriter*>(info->client_data)->trap_.fail("cannot encode the JPEG: ", jpeg_message(info).data());
  }

  Bytes& memory_;
  jpeg_compress_struct info_{};
  jpeg_error_mgr errors_{};
  jpeg_destination_mgr destination_{};
  ErrorTrap trap_;
};

}  // namespace

ByteView write_jpeg(Pixels pixels, int channels, const WriteOptions& options, Bytes& memory) {
  return JpegWriter(memory).write(pixels, channels, options);
}

}  // namespace augmill
