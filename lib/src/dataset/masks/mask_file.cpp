#include "dataset/masks/mask_file.hpp"

#include <fmt/core.h>

#include "annotation/class_values.hpp"
#include "augmill/error.hpp"
#include "codec/raster/raster.hpp"
#include "dataset/masks/mask_raster.hpp"
#include "dataset/text.hpp"
#include "util/hash.hpp"

namespace augmill {
namespace {

Mask decode_as_image(const EncodedImage& file) {
  PixelBuffer buffer;
  return mask_of({to_mat(Decoder{}.decode(file, {.region = whole(file.stored)}, buffer), file.channels)});
}

template <class Work>
std::invoke_result_t<Work> naming(std::string_view name, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError{fmt::format("{}: {}", name, error.what())};
  }
}

bool is_lossy(const EncodedImage& header) { return header.format == Format::jpeg || header.format == Format::webp; }

Mask decode_any_mask(const EncodedImage& header) {
  if (header.format == Format::png) return decode_mask(header.bytes);
  return is_lossy(header) ? decode_as_image(header) : mask_of(decode_raster(header));
}

}  // namespace

MaskFile::MaskFile(const Sidecar& sidecar, const EncodedImage& image, bool stored_frame)
    : name_(sidecar.name),
      has_classes_(sidecar.is_class_mask()),
      bytes_(std::make_shared<const Bytes>(read_named(sidecar.file, name_))) {
  header_ = naming(name_, [&] { return read_mask_header(*bytes_); });
  // A TIFF says how it is turned, and every reader obeys. Other masks are taken as they are stored.
  const bool is_turned = header_.format == Format::tiff && header_.orientation != 1 && image.options.exif_orientation;
  auto frame = is_turned ? std::nullopt : frame_of(image, stored_frame, header_.stored);
  if (is_turned && header_.oriented().size == image.oriented().size)
    frame = Frame{header_.stored, from_exif(header_.orientation)};
  if (const Size size = image.oriented().size; !frame)
    throw InputError{fmt::format("{}: the mask is {}x{}, but its image is {}x{}", name_, header_.stored.width,
                                 header_.stored.height, size.width, size.height)};
  frame_ = *frame;
}

std::uint64_t MaskFile::hash(std::uint64_t seed) const { return hash_of(frame_, hash_of(*bytes_, seed)); }

void MaskFile::decode_into(Annotations& annotations) const {
  const bool is_png = header_.format == Format::png;
  Mask mask = naming(name_, [&] { return decode_any_mask(header_); });
  if (is_lossy(header_))
    annotations.warn("a mask is not a PNG but a JPEG or WebP, whose noise is carried along as labels");
  else if (looks_anti_aliased(mask))
    annotations.warn("a mask looks anti-aliased; the blended values at its edges are carried along as labels");
  if (has_classes_) naming(name_, [&] { check_palette(mask, annotations); });
  const bool binary = has_classes_ && is_binary(mask, annotations);
  annotations.masks.push_back(
      {name_, frame_, std::make_shared<const Mask>(std::move(mask)), is_png ? bytes_ : nullptr, binary});
}

Annotations with_legend(const DatasetInfo& info) {
  return {.mask_names = std::make_shared<const std::vector<std::string>>(info.mask_names),
          .mask_colors = std::make_shared<const MaskColors>(info.mask_colors)};
}

Mask read_mask(const Sidecar& sidecar) {
  const Bytes bytes = read_named(sidecar.file, sidecar.name);
  return naming(sidecar.name, [&] { return decode_any_mask(read_mask_header(bytes)); });
}

Bytes encode_mask(const MaskLayer& layer) {
  return layer.png ? *layer.png : naming(layer.name, [&] { return encode_mask(*layer.mask); });
}

std::uint64_t hash_of(const Frame& frame, std::uint64_t seed) {
  const auto [transpose, flip_x, flip_y] = frame.orientation;
  return hash_of(fmt::format("{} {} {}", transpose, flip_x, flip_y), seed);
}

}  // namespace augmill
