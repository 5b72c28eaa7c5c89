#include "dataset/masks/mask_file.hpp"

#include <fmt/core.h>

#include <limits>

#include "augmill/error.hpp"
#include "dataset/text.hpp"
#include "util/hash.hpp"

namespace augmill {
namespace {

Mask decode_as_image(const EncodedImage& file) {
  PixelBuffer buffer;
  const cv::Mat image = to_mat(Decoder{}.decode(file, {.region = whole(file.stored)}, buffer), file.channels);
  return {.size = file.stored, .channels = file.channels, .samples = {image.datastart, image.dataend}};
}

template <class Work>
std::invoke_result_t<Work> naming(std::string_view name, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError{fmt::format("{}: {}", name, error.what())};
  }
}

}  // namespace

MaskFile::MaskFile(const Sidecar& sidecar, const EncodedImage& image, bool stored_frame)
    : name_(sidecar.name), bytes_(std::make_shared<const Bytes>(read_named(sidecar.file, name_))) {
  header_ = naming(name_, [&] {
    return read_header(*bytes_, {.exif_orientation = false}, std::numeric_limits<std::int32_t>::max());
  });
  const auto frame = frame_of(image, stored_frame, header_.stored);
  if (const Size size = image.oriented().size; !frame)
    throw InputError{fmt::format("{}: the mask is {}x{}, but its image is {}x{}", name_, header_.stored.width,
                                 header_.stored.height, size.width, size.height)};
  frame_ = *frame;
}

std::uint64_t MaskFile::hash(std::uint64_t seed) const { return hash_of(frame_, hash_of(*bytes_, seed)); }

void MaskFile::decode_into(Annotations& annotations) const {
  const bool is_png = header_.format == Format::png;
  Mask mask = naming(name_, [&] { return is_png ? decode_mask(*bytes_) : decode_as_image(header_); });
  if (!is_png)
    annotations.warn("a mask is not a PNG but a JPEG or WebP, whose noise is carried along as labels");
  else if (looks_anti_aliased(mask))
    annotations.warn("a mask looks anti-aliased; the blended values at its edges are carried along as labels");
  annotations.masks.push_back(
      {name_, frame_, std::make_shared<const Mask>(std::move(mask)), is_png ? bytes_ : nullptr});
}

Bytes encode_mask(const MaskLayer& layer) {
  return layer.png ? *layer.png : naming(layer.name, [&] { return encode_mask(*layer.mask); });
}

std::uint64_t hash_of(const Frame& frame, std::uint64_t seed) {
  const auto [transpose, flip_x, flip_y] = frame.orientation;
  return hash_of(fmt::format("{} {} {}", transpose, flip_x, flip_y), seed);
}

}  // namespace augmill
