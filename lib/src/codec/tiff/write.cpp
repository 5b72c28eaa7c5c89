#include <fmt/core.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "codec/formats.hpp"
#include "codec/tiff/libtiff.hpp"

namespace augmill {
namespace {

int tiff_sample_format(int depth) {
  if (depth == CV_32F) return SAMPLEFORMAT_IEEEFP;
  return depth == CV_8S || depth == CV_16S ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

// Interleaved strips, not compressed: what every reader takes, and the quickest to load for training.
void write_tiff_page(const TiffFile& tiff, const cv::Mat& samples, bool alpha, bool rgb_bands,
                     const std::optional<double>& nodata) {
  const std::size_t row_bytes = samples.cols * samples.elemSize();
  const int rows_per_strip = static_cast<int>(std::max<std::size_t>(1, (std::size_t{1} << 20) / row_bytes));
  const int channels = samples.channels() - (alpha ? 1 : 0),
            colors = channels == 3 || (channels > 3 && rgb_bands) ? 3 : 1;
  std::vector<std::uint16_t> extras(samples.channels() - colors, EXTRASAMPLE_UNSPECIFIED);
  if (alpha) extras.back() = EXTRASAMPLE_UNASSALPHA;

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
  if (nodata) {
    char* const name = const_cast<char*>("GDALNoDataValue");  // NOLINT(*-const-cast): libtiff only reads it.
    const TIFFFieldInfo field{TIFFTAG_GDAL_NODATA, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_ASCII, FIELD_CUSTOM, 1, 0, name};
    tiff.require(TIFFMergeFieldInfo(tiff.get(), &field, 1) == 0);
    set(TIFFTAG_GDAL_NODATA, fmt::format("{}", *nodata).c_str());
  }
  for (int y = 0; y < samples.rows; y += rows_per_strip) {
    const cv::Mat strip = samples.rowRange(y, std::min(y + rows_per_strip, samples.rows));
    const auto length = static_cast<tmsize_t>(row_bytes * strip.rows);
    tiff.require(TIFFWriteRawStrip(tiff.get(), y / rows_per_strip, strip.data, length) == length);
  }
  tiff.require(TIFFWriteDirectory(tiff.get()) != 0);
}

}  // namespace

void write_tiff(const Image& image, const WriteOptions& options, Bytes& file) {
  const Shape shape = image.shape();
  std::optional<double> nodata;
  if (shape.nodata) nodata = image.planes().meaning.nodata;
  const cv::Mat samples = image.to_mat();
  const std::size_t all_bytes = samples.total() * samples.elemSize();
  file.reserve(all_bytes + all_bytes / 1024 + 1024);
  const TiffFile tiff{file, all_bytes > 4'000'000'000};
  const int count = options.page_channels;
  if (count == 0 || shape.alpha || shape.channels % count != 0) {
    write_tiff_page(tiff, samples, shape.alpha, options.rgb_bands, nodata);
    return;
  }
  std::vector<cv::Mat> channels;
  cv::split(samples, channels);
  for (int first = 0; first < shape.channels; first += count) {
    cv::Mat page;
    cv::merge(&channels[first], count, page);
    write_tiff_page(tiff, page, false, options.rgb_bands, nodata);
  }
}

}  // namespace augmill
