#include "codec/tiff/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "augmill/error.hpp"

namespace augmill {
namespace {

SampleType tiff_sample_type(int format, int bits) {
  const bool is_signed = format == SAMPLEFORMAT_INT;
  const bool is_integer = is_signed || format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
  if (format == SAMPLEFORMAT_IEEEFP && bits == 32) return SampleType::f32;
  if ((is_integer && bits == 32) || ((is_integer || format == SAMPLEFORMAT_IEEEFP) && bits == 64))
    return SampleType::i32;
  if (is_integer && bits == 16) return is_signed ? SampleType::i16 : SampleType::u16;
  if (is_integer && bits == 8) return is_signed ? SampleType::i8 : SampleType::u8;
  if (is_integer && !is_signed && (bits == 1 || bits == 2 || bits == 4)) return SampleType::u8;
  const char* other = format == SAMPLEFORMAT_IEEEFP ? "float" : "complex";
  throw InputError{fmt::format("unsupported: a TIFF of {}-bit {} samples; convert it to 8 or 16 bits, or to float32",
                               bits, is_integer ? "integer" : other)};
}

void require_tiff_codec(const TiffFile& file) {
  const auto compression = file.field<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) != 0) return;
  const TIFFCodec* codec = TIFFFindCODEC(compression);
  throw InputError{fmt::format("unsupported: TIFF compression {}{}", compression,
                               codec == nullptr ? "" : fmt::format(" ({})", codec->name))};
}

std::vector<Color> tiff_palette(const TiffFile& file, int bits) {
  std::array<std::uint16_t*, 3> maps{};
  file.require(TIFFGetField(file.get(), TIFFTAG_COLORMAP, maps.data(), &maps[1], &maps[2]) != 0);
  std::vector<Color> palette(std::size_t{1} << bits);
  // Old writers store 8-bit values, where the standard has 16.
  const bool wide = std::ranges::any_of(
      maps, [&](const std::uint16_t* map) { return std::ranges::max(std::span{map, palette.size()}) > 255; });
  for (std::size_t index = 0; index < palette.size(); ++index)
    for (std::size_t c = 0; c < 3; ++c) palette[index][c] = static_cast<std::uint8_t>(maps[c][index] >> (wide ? 8 : 0));
  return palette;
}

// Only the one extra sample of a gray or RGB image can be alpha. Among more, it is a band like the others.
void find_tiff_alpha(const TiffFile& file, TiffPage& page) {
  std::uint16_t count = 0;
  const std::uint16_t* kinds = nullptr;
  TIFFGetFieldDefaulted(file.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
  if (count != 1 || page.samples != (page.photometric == PHOTOMETRIC_RGB ? 4 : 2)) return;
  page.premultiplied = *kinds == EXTRASAMPLE_ASSOCALPHA;
  page.alpha = page.premultiplied || *kinds == EXTRASAMPLE_UNASSALPHA;
}

}  // namespace

TiffPage describe_page(const TiffFile& file) {
  const auto width = file.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
  const auto height = file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  constexpr std::uint32_t longest = 1 << 24;
  if (std::min(width, height) == 0 || std::max(width, height) > longest)
    throw InputError{fmt::format("unsupported: the TIFF is {}x{}, but each side must be from 1 to {} pixels", width,
                                 height, longest)};
  if (file.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1) != 1)
    throw InputError{"unsupported: the TIFF holds a 3-D volume"};
  require_tiff_codec(file);

  TiffPage page{.size = {static_cast<int>(width), static_cast<int>(height)},
                .bits = file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE),
                .samples = file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
                .photometric = file.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)};
  page.type = tiff_sample_type(file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT), page.bits);
  const auto require_kind = [&](bool is_read) {
    if (!is_read)
      throw InputError{
          fmt::format("unsupported: the TIFF has photometric interpretation {}, with {} x {} bits per pixel",
                      page.photometric, page.samples, page.bits)};
  };
  switch (page.photometric) {
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_RGB: find_tiff_alpha(file, page); break;
    case PHOTOMETRIC_MINISWHITE: require_kind(page.samples == 1 && page.type != SampleType::f32); break;
    case PHOTOMETRIC_PALETTE:
      require_kind(page.samples == 1 && page.type == SampleType::u8);
      page.palette = tiff_palette(file, page.bits);
      break;
    case PHOTOMETRIC_YCBCR:
      if (page.bits == 8 && page.samples == 3 && file.field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG &&
          file.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG) {
        file.require(TIFFSetField(file.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB) != 0);
        break;
      }
      [[fallthrough]];
    case PHOTOMETRIC_SEPARATED:
    case PHOTOMETRIC_CIELAB:
      require_kind(page.bits == 8 && page.type == SampleType::u8 &&
                   page.samples == (page.photometric == PHOTOMETRIC_SEPARATED ? 4 : 3));
      page.as_rgba = true;
      page.samples = 3;
      break;
    default: require_kind(false);
  }
  return page;
}

std::vector<std::uint64_t> find_pages(TiffFile& file, int most) {
  constexpr int most_directories = 1024;
  const std::uint64_t first = TIFFCurrentDirOffset(file.get());
  std::vector<std::uint64_t> pages;
  for (int seen = 1; std::ssize(pages) <= most; ++seen) {
    if ((file.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0)
      pages.push_back(TIFFCurrentDirOffset(file.get()));
    if (TIFFLastDirectory(file.get()) != 0) break;
    if (seen == most_directories)
      throw InputError{fmt::format("unsupported: the TIFF has more than {} directories", seen)};
    file.require(TIFFReadDirectory(file.get()) != 0);
  }
  // A lone page may be marked as reduced, if it was cut out of a pyramid. A DNG's is its thumbnail, and has SubIFDs.
  std::uint16_t children = 0;
  const std::uint64_t* offsets = nullptr;
  if (pages.empty() && TIFFGetField(file.get(), TIFFTAG_SUBIFD, &children, &offsets) != 0)
    throw InputError{"unsupported: the TIFF's only page is a thumbnail, as in a camera's raw file"};
  if (pages.empty()) pages.push_back(first);
  return pages;
}

}  // namespace augmill
