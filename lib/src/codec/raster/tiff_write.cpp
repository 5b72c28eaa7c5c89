#include <algorithm>

#include "codec/raster/formats.hpp"
#include "codec/raster/libtiff.hpp"

namespace augmill {
namespace {

int tiff_sample_format(int depth) {
  if (depth == CV_32F) return SAMPLEFORMAT_IEEEFP;
  return depth == CV_8S || depth == CV_16S ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

}  // namespace

// One page of interleaved strips, not compressed: what every reader takes, and the quickest to load for training.
void write_tiff(const cv::Mat& samples, bool alpha, Bytes& file) {
  const std::size_t row_bytes = samples.cols * samples.elemSize(), all_bytes = row_bytes * samples.rows;
  const int rows_per_strip = static_cast<int>(std::max<std::size_t>(1, (std::size_t{1} << 20) / row_bytes));
  const int colors = samples.channels() - (alpha ? 1 : 0) == 3 ? 3 : 1;
  std::vector<std::uint16_t> extras(samples.channels() - colors, EXTRASAMPLE_UNSPECIFIED);
  if (alpha) extras.back() = EXTRASAMPLE_UNASSALPHA;

  file.reserve(all_bytes + all_bytes / 1024 + 1024);
  const TiffFile tiff{file, all_bytes > 4'000'000'000};
  const auto set = [&](std::uint32_t tag, auto... values) { tiff.require(TIFFSetField(tiff.get(), tag, values...)); };
  set(TIFFTAG_IMAGEWIDTH, samples.cols);
  set(TIFFTAG_IMAGELENGTH, samples.rows);
  set(TIFFTAG_SAMPLESPERPIXEL, samples.channels());
  set(TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * samples.elemSize1()));
  set(TIFFTAG_SAMPLEFORMAT, tiff_sample_format(samples.depth()));
  set(TIFFTAG_PHOTOMETRIC, colors == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  set(TIFFTAG_ROWSPERSTRIP, std::min(rows_per_strip, samples.rows));
  if (!extras.empty()) set(TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()), extras.data());
  for (int y = 0; y < samples.rows; y += rows_per_strip) {
    const cv::Mat strip = samples.rowRange(y, std::min(y + rows_per_strip, samples.rows));
    const auto length = static_cast<tmsize_t>(row_bytes * strip.rows);
    tiff.require(TIFFWriteRawStrip(tiff.get(), y / rows_per_strip, strip.data, length) == length);
  }
  tiff.require(TIFFFlush(tiff.get()) != 0);
}

}  // namespace augmill
