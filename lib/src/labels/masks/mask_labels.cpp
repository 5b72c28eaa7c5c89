#include "labels/masks/mask_labels.hpp"

#include <fmt/core.h>

#include <limits>
#include <mutex>
#include <set>

#include "augmill/error.hpp"
#include "batch/find.hpp"
#include "labels/names.hpp"
#include "labels/text.hpp"
#include "util/hash.hpp"
#include "util/paths.hpp"

namespace augmill::labels {
namespace {

Mask decode_as_image(const EncodedImage& source) {
  PixelBuffer buffer;
  const cv::Mat image = to_mat(Decoder{}.decode(source, {.region = whole(source.stored)}, buffer), source.channels);
  return {.size = source.stored, .channels = source.channels, .samples = {image.datastart, image.dataend}};
}

class MaskLabels final : public ImageLabels {
 public:
  MaskLabels(Sidecar sidecar, const EncodedImage& image, bool stored_frame, int fill)
      : sidecar_(std::move(sidecar)), bytes_(read_named(sidecar_.file, sidecar_.name)), fill_(fill) {
    source_ = named(
        [&] { return read_header(bytes_, {.exif_orientation = false}, std::numeric_limits<std::int32_t>::max()); });
    const auto frame = frame_of(image, stored_frame, source_.stored);
    if (const Size size = image.oriented().size; !frame)
      throw InputError{fmt::format("{}: the mask is {}x{}, but its image is {}x{}", sidecar_.name, source_.stored.width,
                                   source_.stored.height, size.width, size.height)};
    frame_ = *frame;
  }

  [[nodiscard]] std::uint64_t hash() const override { return hash_frame(frame_, hash_of(bytes_)); }

  [[nodiscard]] LabelOutput follow(const PlannedOutput& variant) const override {
    const TransformChain chain = chain_of(frame_, variant.sampled);
    decode();
    const bool as_it_is = chain.steps.empty() && source_.format == Format::png;
    Bytes file = as_it_is ? bytes_ : named([&] { return encode_mask(moved(chain)); });
    return {.files = {{sidecar_.output_for(variant.output), std::move(file)}}, .warnings = warnings_};
  }

  void show(const SampledPlan& sampled, Overlay& overlay) const override {
    decode();
    overlay.masks.push_back(named([&] { return moved(chain_of(frame_, sampled)); }));
    overlay.warnings.insert(overlay.warnings.end(), warnings_.begin(), warnings_.end());
  }

 private:
  template <class Work>
  std::invoke_result_t<Work> named(Work work) const {
    try {
      return work();
    } catch (const InputError& error) {
      throw InputError{fmt::format("{}: {}", sidecar_.name, error.what())};
    }
  }

  // Not before it is needed: a run with nothing to do asks only for the hash.
  void decode() const {
    const std::scoped_lock lock{mutex_};
    if (!mask_.samples.empty()) return;
    mask_ = named([&] { return source_.format == Format::png ? decode_mask(bytes_) : decode_as_image(source_); });
    if (source_.format != Format::png)
      warnings_.emplace_back("a mask is not a PNG but a JPEG or WebP, whose noise is carried along as labels");
    else if (looks_anti_aliased(mask_))
      warnings_.emplace_back("a mask looks anti-aliased; the blended values at its edges are carried along as labels");
  }

  [[nodiscard]] Mask moved(const TransformChain& chain) const {
    return mapped(mask_, pixel_map(chain, Borders::as_the_image), fill_);
  }

  Sidecar sidecar_;
  Bytes bytes_;
  int fill_;
  EncodedImage source_;
  Frame frame_;
  mutable std::mutex mutex_;
  mutable Mask mask_;
  mutable std::vector<std::string> warnings_;
};

std::string without_images_folder(const std::string& name) {
  return with_folder(name, "images", "").value_or(with_folder(name, "JPEGImages", "").value_or(name));
}

// In the order in which they are tried. Roboflow's end in "_mask.png".
std::vector<std::string> mask_names(const std::string& image) {
  const std::string stem{without_extension(image)};
  return {stem + ".png", stem + ".PNG", image + ".png", stem + "_mask.png", stem + ".jpg", stem + ".jpeg", image};
}

// Side by side, a PNG is a mask only if it is named for another image. Any other stays, if only to fail by name.
void leave_out_masks_beside(std::vector<std::string>& names) {
  std::set<std::string> masks;
  for (const std::string& name : names)
    for (std::string& mask : mask_names(name))
      if (mask != name && format_by_name(mask) == OutputFormat::png) masks.insert(std::move(mask));
  std::erase_if(names, [&](const std::string& name) { return masks.contains(name); });
}

}  // namespace

Sidecar find_mask(const std::filesystem::path& masks, const Sample& item) {
  // Where the run has put "images/" before the name, "masks/" takes its place.
  const std::string place = item.output == "images/" + item.name ? item.name : without_images_folder(item.output);
  const auto sidecar = [&](const std::string& name) {
    return Sidecar{masks / name, "mask " + name, "masks/" + folder_prefix(place), ".png"};
  };
  for (const std::string& name : {item.name, without_images_folder(item.name)}) {
    for (const std::string& mask : mask_names(name))
      if (std::error_code error; is_there(masks / mask) && !std::filesystem::equivalent(masks / mask, item.file, error))
        return sidecar(mask);
  }
  // Never the image itself, which a PNG beside its masks would otherwise be.
  const std::string usual = fmt::format("{}.png", without_extension(item.name));
  return sidecar(is_there(masks / usual) ? fmt::format("{}_mask.png", without_extension(item.name)) : usual);
}

void leave_out_masks(const std::filesystem::path& folder, const std::filesystem::path& masks,
                     std::vector<std::string>& names) {
  if (resolved(folder) == resolved(masks)) {
    leave_out_masks_beside(names);
    return;
  }
  for (const auto& within : {resolved(masks).lexically_relative(resolved(folder)),
                             spelled_out(masks).lexically_relative(spelled_out(folder))})
    std::erase_if(names,
                  [prefix = within.native() + '/'](const std::string& name) { return name.starts_with(prefix); });
}

std::unique_ptr<ImageLabels> read_mask_labels(Sidecar sidecar, const EncodedImage& image, bool stored_frame, int fill) {
  return std::make_unique<MaskLabels>(std::move(sidecar), image, stored_frame, fill);
}

}  // namespace augmill::labels
