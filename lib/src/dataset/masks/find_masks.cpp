#include "dataset/masks/find_masks.hpp"

#include <fmt/core.h>

#include <set>

#include "dataset/names.hpp"
#include "dataset/pairing.hpp"
#include "util/paths.hpp"

namespace augmill {
namespace {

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

// Never the image itself, which a PNG beside its masks would otherwise be.
std::vector<PairedFile> mask_candidates(const Sample& sample, const std::string& folder) {
  std::vector<PairedFile> candidates;
  for (const std::string& name : {sample.name, without_images_folder(sample.name)})
    for (std::string& mask : mask_names(name))
      if (std::error_code error;
          last_part(mask) != last_part(sample.file) || !std::filesystem::equivalent(folder + mask, sample.file, error))
        candidates.push_back({folder + mask, std::move(mask)});
  return candidates;
}

}  // namespace

void leave_out_masks(const std::filesystem::path& folder, const Input& input, std::vector<std::string>& names) {
  if (resolved(folder) == resolved(input.masks)) {
    leave_out_masks_beside(names);
    return;
  }
  for (const auto& within : {resolved(input.masks).lexically_relative(resolved(folder)),
                             spelled_out(input.masks).lexically_relative(spelled_out(folder))})
    std::erase_if(names,
                  [prefix = within.native() + '/'](const std::string& name) { return name.starts_with(prefix); });
}

void add_masks(Dataset& dataset, const Input& input) {
  const bool are_alone = dataset.info.kind == LabelKind::none;
  if (are_alone) {
    dataset.info.kind = LabelKind::masks;
    dataset.info.format = "masks";
  }
  const std::string folder = input.masks / "";
  std::vector<PairedFile> masks =
      pair_files(dataset.samples, [&](const Sample& sample) { return mask_candidates(sample, folder); });
  for (auto mask = masks.begin(); Sample & sample : dataset.samples) {
    if (are_alone) sample.output.insert(0, "images/");
    // Where the run has put "images/" before the name, "masks/" takes its place.
    const std::string place =
        sample.output == "images/" + sample.name ? sample.name : without_images_folder(sample.output);
    if (mask->file.empty()) mask->file = folder + mask->name;
    sample.sidecars.insert(sample.sidecars.begin(), {"masks", std::move(mask->file), "mask " + mask->name,
                                                     "masks/" + folder_prefix(place), ".png"});
    ++mask;
  }
}

}  // namespace augmill
