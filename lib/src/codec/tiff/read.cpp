#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <opencv2/imgproc.hpp>

#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>
#include "augmill/error.hpp"
#include "codec/formats.hpp"
#include "codec/tiff/page.hpp"
#include "plan/samples.hpp"

namespace augmill {
namespace {

TiffPage turn_to(TiffFile& file, std::uint64_t page) {
  if (TIFFCurrentDirOffset(file.get()) != page) file.require(TIFFSetSubDirectory(file.get(), page) != 0);
  return describe_page(file);
}

// libtiff knows no GeoTIFF tag, until a page has it.
bool has_unknown_tag(const TiffFile& file, std::uint32_t tag) {
  const TIFFField* field = TIFFFindField(file.get(), tag, TIFF_ANY);
  return field != nullptr && TIFFFieldIsAnonymous(field) != 0;
}

// GDAL's tag holds the value as text. A value that the samples cannot hold marks none of them.
std::optional<double> nodata_of(const TiffFile& file, SampleType type) {
  const TIFFField* field = TIFFFindField(file.get(), TIFFTAG_GDAL_NODATA, TIFF_ANY);
  if (field == nullptr || TIFFFieldDataType(field) != TIFF_ASCII) return std::nullopt;
  const char* text = nullptr;
  std::uint32_t count = 0;
  if (TIFFFieldPassCount(field) != 0)
    TIFFGetField(file.get(), TIFFTAG_GDAL_NODATA, &count, &text);
  else if (TIFFGetField(file.get(), TIFFTAG_GDAL_NODATA, &text) != 0)
    count = std::strlen(text);
  double value = 0;
  if (text == nullptr || std::from_chars(text, text + count, value).ec != std::errc{}) return std::nullopt;
  constexpr double largest = std::numeric_limits<float>::max();  // Its text is often rounded up.
  if (type == SampleType::f32) return std::isfinite(value) ? std::clamp(value, -largest, largest) : value;
  const double sample = value + zero_of(type);
  return sample >= 0 && sample <= range_of(type) && sample == std::floor(sample) ? std::optional{value} : std::nullopt;
}

bool has_geotiff_tags(const TiffFile& file) {
  constexpr std::array<std::uint32_t, 4> tags{33550, 33922, 34264, 34735};  // Scale, tie points, matrix and keys.
  return std::ranges::any_of(tags, [&](std::uint32_t tag) { return has_unknown_tag(file, tag); });
}

// ImageJ and tifffile may store a stack under one directory, and tell of its other planes in the description alone.
// A page that was cut out of a stack keeps that description, but its file has no room for them.
bool hides_planes(const TiffFile& file, const TiffPage& page, std::size_t file_size) {
  const std::string_view text = file.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  const auto has = [&](const char* words) { return text.find(words) != std::string_view::npos; };
  const bool is_stack =
      text.starts_with("ImageJ=") ? has("\nimages=") && !has("\nimages=1\n") : has(R"("truncated": true)");
  return is_stack && file_size / 2 >= static_cast<std::size_t>(page.size.area() * page.samples * page.bits / 8);
}

// A strip is a tile as wide as the page.
Size block_size(const TiffFile& file, const TiffPage& page) {
  if (TIFFIsTiled(file.get()) == 0) {
    const auto rows = file.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP);
    return {page.size.width, static_cast<int>(std::clamp<std::uint32_t>(rows, 1, page.size.height))};
  }
  const std::int64_t width = file.field<std::uint32_t>(TIFFTAG_TILEWIDTH);
  const std::int64_t height = file.field<std::uint32_t>(TIFFTAG_TILELENGTH);
  // A tile may be larger than its page, but not by so much that it escapes the limit on pixels.
  const std::int64_t most = std::max<std::int64_t>(4 * page.size.area(), 4096 * 4096 / page.samples);
  if (std::min(width, height) == 0 || width > most / height || std::max(width, height) > 1 << 25)
    throw InputError{fmt::format("corrupt TIFF: its tiles are {}x{}", width, height)};
  return {static_cast<int>(width), static_cast<int>(height)};
}

// Whether the file's bytes are the samples themselves, so that any part can be copied from them.
bool is_stored_plainly(const TiffFile& file, const TiffPage& page) {
  return file.field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE && page.bits >= 8 &&
         (page.bits == 8 || TIFFIsByteSwapped(file.get()) == 0) &&
         file.field<std::uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_MSB2LSB;
}

// Fills `target` with a region of the page: with all its samples, or with those of one of its planes.
void read_blocks(TiffFile& file, const TiffPage& page, std::uint16_t plane, const EncodedImage& source, cv::Rect region,
                 cv::Mat& target) {
  TIFF* const tiff = file.get();
  const bool tiled = TIFFIsTiled(tiff) != 0, is_plain = is_stored_plainly(file, page);
  const Size size = block_size(file, page);
  const std::size_t stride = (static_cast<std::size_t>(size.width) * target.channels() * page.bits + 7) / 8;
  cv::Mat decoded;
  Bytes packed(page.bits < 8 ? stride * size.height : 0);
  for (int y = region.y / size.height * size.height; y < region.br().y; y += size.height)
    for (int x = region.x / size.width * size.width; x < region.br().x; x += size.width) {
      const cv::Rect place{x, y, size.width, tiled ? size.height : std::min(size.height, page.size.height - y)};
      const cv::Rect part = place & region;
      cv::Mat wanted = target(part - region.tl());
      const std::uint32_t index = tiled ? TIFFComputeTile(tiff, x, y, 0, plane) : TIFFComputeStrip(tiff, y, plane);
      int unknown = 0;
      const std::uint64_t offset = TIFFGetStrileOffsetWithErr(tiff, index, &unknown);
      const std::uint64_t stored = TIFFGetStrileByteCount(tiff, index), length = stride * place.height;
      if (unknown == 0 && offset == 0 && stored == 0) {  // A sparse file leaves out its empty blocks.
        wanted.reshape(1) = source.samples.nodata.value_or(0);
        continue;
      }
      if (is_plain && stored >= length && offset <= source.bytes.size() && length <= source.bytes.size() - offset) {
        auto* const samples = const_cast<std::uint8_t*>(&source.bytes[offset]);  // NOLINT(*-const-cast): only read.
        cv::Mat(place.size(), target.type(), samples)(part - place.tl()).copyTo(wanted);
        continue;
      }
      const bool in_place = part == place && wanted.isContinuous();
      if (!in_place) decoded.create(place.size(), target.type());
      cv::Mat& block = in_place ? wanted : decoded;
      const tmsize_t read = (tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(
          tiff, index, packed.empty() ? block.data : packed.data(), static_cast<tmsize_t>(length));
      file.require(std::cmp_equal(read, length) && !file.has_error());
      for (int row = 0; !packed.empty() && row < block.rows; ++row)
        unpack_bits(&packed[row * stride], page.bits, {block.ptr(row), block.cols * block.elemSize()});
      if (!in_place) block(part - place.tl()).copyTo(wanted);
    }
}

cv::Mat read_as_rgba(TiffFile& file, const TiffPage& page) {
  block_size(file, page);  // libtiff allocates one.
  cv::Mat1i packed(page.size.height, page.size.width);
  const int as_stored = file.field<std::uint16_t>(TIFFTAG_ORIENTATION);
  const int read =
      TIFFReadRGBAImageOriented(file.get(), packed.cols, packed.rows, packed.ptr<std::uint32_t>(), as_stored, 1);
  file.require(read != 0 && !file.has_error());
  cv::Mat rgb;
  cv::cvtColor(cv::Mat(packed.size(), CV_8UC4, packed.data), rgb, cv::COLOR_RGBA2RGB);
  return rgb;
}

void read_page(TiffFile& file, const TiffPage& page, const EncodedImage& source, Rect region,
               std::vector<cv::Mat>& parts) {
  file.forget_errors();
  if (page.as_rgba) {
    parts.push_back(read_as_rgba(file, page));
    return;
  }
  const int planes = file.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? page.samples : 1;
  const int type = CV_MAKETYPE(page.bits == 64 ? CV_64F : depth_of(page.type), page.samples / planes);
  for (int plane = 0; plane < planes; ++plane) {
    cv::Mat& part = parts.emplace_back(region.height, region.width, type);
    read_blocks(file, page, plane, source, {region.x, region.y, region.width, region.height}, part);
    if (page.bits == 64 && file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT) != SAMPLEFORMAT_IEEEFP)
      convert_int64_samples(part);
  }
}

}  // namespace

EncodedImage inspect_tiff(ByteView bytes, Pages use) {
  TiffFile file{bytes};
  const std::vector<std::uint64_t> pages = find_pages(file, use == Pages::channels ? max_channels : 1);
  if (pages.size() > 1 && use != Pages::channels)
    throw InputError{"unsupported: the TIFF has several pages; if they are channels, set input.pages to \"channels\""};
  const TiffPage page = turn_to(file, pages.front());
  if (pages.size() == 1 && hides_planes(file, page, bytes.size()))
    throw InputError{
        "unsupported: the TIFF stack has one directory for all its planes; save it with one page per plane"};
  const int orientation = file.field<std::uint16_t>(TIFFTAG_ORIENTATION);
  StoredSamples samples{page.type, page.samples - (page.alpha ? 1 : 0), page.alpha, has_geotiff_tags(file)};
  if (page.palette.empty() && page.bits >= 8 && page.bits < 64 && !page.as_rgba &&
      page.photometric != PHOTOMETRIC_MINISWHITE)
    samples.nodata = nodata_of(file, page.type);
  if (!page.as_rgba) samples.block = is_stored_plainly(file, page) ? Size{1, 1} : block_size(file, page);
  samples.rgb_bands = page.photometric == PHOTOMETRIC_RGB;
  if (!page.palette.empty() && !is_gray(page.palette)) samples.channels = 3;
  if (pages.size() > 1) {
    // By default, tifffile saves an array of (height, width, 5) so.
    if (std::ssize(pages) > page.size.width)
      throw InputError{
          "unsupported: the TIFF has more pages than columns, so its pages are rows and not channels; in tifffile, "
          "save it with planarconfig=\"contig\""};
    if (!page.palette.empty() || page.alpha)
      throw InputError{"unsupported: the pages of a TIFF cannot be channels if they have a palette or alpha"};
    for (const std::uint64_t other : pages)
      if (turn_to(file, other) != page)
        throw InputError{"unsupported: the pages of the TIFF differ in size or type, and so cannot be channels"};
    samples.page_channels = samples.channels;
    samples.channels *= static_cast<int>(pages.size());
  }
  if (samples.channels > max_channels)
    throw InputError{fmt::format("unsupported: the TIFF has more than {} channels", max_channels)};
  return {.bytes = bytes,
          .format = Format::tiff,
          .stored = page.size,
          .channels = samples.channels,
          .orientation = orientation >= 1 && orientation <= 8 ? orientation : 1,
          .samples = samples};
}

Raster read_tiff(const EncodedImage& source, Rect region) {
  TiffFile file{source.bytes};
  TiffPage page;
  std::vector<cv::Mat> parts;
  for (const std::uint64_t offset : find_pages(file, max_channels))
    read_page(file, page = turn_to(file, offset), source, region, parts);
  Raster raster{.samples = parts.size() == 1 ? parts.front() : cv::Mat{},
                .alpha = page.alpha,
                .palette = std::move(page.palette),
                .packed_bits = page.bits < 8 ? page.bits : 0,
                .white_is_zero = page.photometric == PHOTOMETRIC_MINISWHITE};
  if (parts.size() > 1) cv::merge(parts, raster.samples);
  if (page.premultiplied && page.bits >= 8) raster.samples = with_straight_alpha(raster.samples);
  return raster;
}

}  // namespace augmill
