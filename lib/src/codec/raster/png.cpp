#include "codec/fields.hpp"
#include "codec/libpng.hpp"
#include "codec/png_encoder.hpp"
#include "codec/raster/formats.hpp"

namespace augmill {

StoredSamples png_samples(ByteView file) {
  constexpr std::size_t first_chunk = 8, bit_depth_at = 24, color_type_at = 25, framing = 12;
  bool alpha = (file[color_type_at] & PNG_COLOR_MASK_ALPHA) != 0;
  for (std::size_t at = first_chunk; at + framing <= file.size() && !has_text(file, "IDAT", at + 4);
       at += framing + big_endian32(file, at))
    alpha = alpha || has_text(file, "tRNS", at + 4);
  return {file[bit_depth_at] == 16 ? SampleType::u16 : SampleType::u8,
          (file[color_type_at] & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1, alpha};
}

Raster read_deep_png(const EncodedImage& source) {
  const StoredSamples& stored = source.samples;
  cv::Mat samples(source.stored.height, source.stored.width,
                  CV_MAKETYPE(depth_of(stored.type), stored.channels + (stored.alpha ? 1 : 0)));
  PngReader reader(source.bytes);
  png_struct* const png = reader.png();
  reader.call([&] {
    png_read_info(png, reader.info());
    png_set_expand(png);
    png_set_swap(png);
    if (stored.alpha) png_set_add_alpha(png, 0xFFFF, PNG_FILLER_AFTER);  // libpng passes over a malformed tRNS.
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, reader.info());
    if (png_get_rowbytes(png, reader.info()) != samples.step[0]) png_error(png, "its chunks contradict its header");
    for (int pass = 0; pass < passes; ++pass)
      for (int y = 0; y < samples.rows; ++y) png_read_row(png, samples.ptr(y), nullptr);
  });
  return {samples, stored.alpha};
}

void write_deep_png(const cv::Mat& samples, Bytes& file) {
  const std::size_t length = samples.cols * samples.elemSize(), swap = samples.elemSize1() - 1;
  const auto high_byte_first = [&](int y, std::uint8_t* row) {
    const std::uint8_t* const from = samples.ptr(y);
    for (std::size_t at = 0; at < length; ++at) row[at] = from[at ^ swap];
  };
  encode_png({{samples.cols, samples.rows}, samples.channels(), samples.depth() == CV_8U ? 8 : 16}, high_byte_first,
             file);
}

}  // namespace augmill
