#include "dataset/masks/mask_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "augmill/error.hpp"
#include "codec/raster.hpp"
#include "dataset/masks/legend_rule.hpp"
#include "dataset/masks/mask_raster.hpp"
#include "dataset/masks/soft_edges.hpp"
#include "util/hash.hpp"

namespace augmill {
namespace {

template <class Work>
std::invoke_result_t<Work> naming(std::string_view name, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError{error.about(name)};
  }
}

StoredMask decode_stored(const EncodedImage& header) {
  if (header.format == Format::png) return {decode_mask(header.bytes)};
  if (header.format != Format::jpeg && header.format != Format::webp) return {mask_of(decode_raster(header))};
  PixelBuffer buffer;
  return {mask_of({to_mat(Decoder{}.decode(header, {.region = whole(header.stored)}, buffer), header.channels)}),
          !header.samples.lossless};
}

bool needs_rounding(const StoredMask& stored, const MaskLegend& legend) {
  if (stored.is_lossy) return true;
  if (stored.mask.depth != 8 || (!legend.is_soft && !looks_anti_aliased(stored.mask))) return false;
  return !std::ranges::all_of(values_in(stored.mask), [&](MaskValue value) {
    return legend.classes.contains(resolve_value(stored.mask, value, legend.palette));
  });
}

// The mask with the values that its legend lists. Nothing if it has those already.
std::optional<Mask> with_listed_values(const StoredMask& stored, const MaskLegend& legend, bool uses_classes) {
  const Mask& mask = stored.mask;
  if (needs_rounding(stored, legend))
    return round_to_levels(mask.palette.empty() ? mask : expand_palette(mask), legend.levels);
  const bool needs_rgb = legend.has_names() && std::ranges::any_of(legend.levels, is_color);
  if (needs_rgb && mask.channels == 1 && (uses_classes || is_color(legend.fill))) return expand_palette(mask, true);
  if (!resolves_values(mask, legend.palette)) return std::nullopt;
  // A mask that is only moved keeps its palette, if that shows the fill.
  const auto stays = [&](MaskValue value) { return resolve_value(mask, value, legend.palette) == value; };
  if (stays(legend.fill) && (!uses_classes || std::ranges::all_of(values_in(mask), stays))) return std::nullopt;
  return expand_palette(mask);
}

}  // namespace

MaskFile::MaskFile(const LabelFile& label_file, const EncodedImage& image, bool stored_frame)
    : name_(label_file.file.name()),
      has_classes_(label_file.is_class_mask()),
      joined_(label_file.joined),
      bytes_(std::make_shared<const Bytes>(label_file.file.bytes())) {
  header_ = naming(name_, [&] { return read_mask_header(*bytes_); });
  if (joined_ != nullptr) stored_frame = joined_->in_stored_frame;
  // A mask that says how it is turned needs no other evidence.
  const bool is_turned = header_.orientation != 1 && image.options.exif_orientation;
  auto frame = is_turned ? std::nullopt : frame_of(image, stored_frame, header_.stored);
  if (is_turned && header_.oriented().size == image.oriented().size)
    frame = Frame{header_.stored, from_exif(header_.orientation)};
  if (const Size size = image.oriented().size, own = is_turned ? header_.oriented().size : header_.stored; !frame)
    throw InputError{Diagnostic{.file = name_,
                                .message = fmt::format("the mask is {}x{}, but its image is {}x{}", own.width,
                                                       own.height, size.width, size.height),
                                .hint = "Resize the mask with nearest-neighbour sampling."}};
  frame_ = *frame;
}

std::uint64_t MaskFile::hash(std::uint64_t seed) const {
  return hash_of(frame_, hash_of(*bytes_, joined_ != nullptr ? seed ^ joined_->hash : seed));
}

MaskLayer MaskFile::decode(const MaskDecoding& decoding) const {
  return naming(name_, [&] {
    StoredMask stored = decode_stored(header_);
    const MaskDecoding& first = joined_ != nullptr ? joined_->decoding : decoding;
    const MaskLegend& legend = *first.legend;
    MaskLayer layer{.name = name_, .frame = frame_, .numbers_objects = !has_classes_ || legend.numbers_objects};
    std::optional<Mask> changed;
    if (has_classes_) {
      layer.fill = decoding.fill;
      const bool uses_classes = first.checks_values || decoding.checks_values;
      changed = with_listed_values(stored, legend, uses_classes);
      if (uses_classes) check_values(changed ? *changed : stored.mask, legend);
      const auto renumber = [&](const MaskDecoding& step) {
        if (!step.new_values.empty()) changed = renumber_values(changed ? *changed : stored.mask, step.new_values);
      };
      if (joined_ != nullptr) renumber(first);
      renumber(decoding);
    } else if (stored.is_lossy) {
      throw InputError{
          Diagnostic{.message = "the mask has JPEG noise, which cannot be separated from the numbers of its objects",
                     .hint = "Save the masks as PNG."}};
    } else if (decoding.fill == void_value && !stored.mask.palette.empty()) {
      layer.fill = void_value;
    }
    if (!changed && header_.format == Format::png) layer.png = bytes_;
    layer.mask = std::make_shared<const Mask>(changed ? std::move(*changed) : std::move(stored.mask));
    return layer;
  });
}

MaskLayer MaskFile::decode_objects() const {
  return naming(name_, [&] {
    const StoredMask stored = decode_stored(header_);
    MaskSurvey survey;
    survey.add(stored.mask, stored.is_lossy);
    const MaskLegend legend = decide_legend(survey);
    const std::optional<Mask> changed = with_listed_values(stored, legend, true);
    const Mask objects = classify_pixels(changed ? *changed : stored.mask, legend).places;
    std::map<MaskValue, int> is_object;
    for (const MaskValue place : values_in(objects)) is_object[place] = place != 0 ? 1 : 0;
    return MaskLayer{name_, frame_, std::make_shared<const Mask>(renumber_values(objects, is_object))};
  });
}

StoredMask read_stored_mask(File file) {
  const Bytes bytes = file.bytes();
  return naming(file.name(), [&] { return decode_stored(read_mask_header(bytes)); });
}

Bytes encode_mask(const MaskLayer& layer) {
  return layer.png ? *layer.png : naming(layer.name, [&] { return encode_mask(*layer.mask); });
}

std::uint64_t hash_of(const Frame& frame, std::uint64_t seed) {
  const auto [transpose, flip_x, flip_y] = frame.orientation;
  return hash_of(fmt::format("{} {} {}", transpose, flip_x, flip_y), seed);
}

}  // namespace augmill
