#include "dataset/masks/find_masks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "dataset/masks/legend.hpp"
#include "dataset/masks/suffixes.hpp"
#include "dataset/names.hpp"
#include "dataset/pairing.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

std::string without_images_folder(const std::string& name) {
  return with_folder(name, "images", "").value_or(with_folder(name, "JPEGImages", "").value_or(name));
}

// A suffix may be given with the extension.
Suffixes suffixes_given(const Input& input) {
  const auto bare = [](const std::string& suffix) {
    return std::string{format_by_name(suffix) ? without_extension(suffix) : suffix};
  };
  return {bare(input.image_suffix), bare(input.mask_suffix)};
}

// In the order in which they are tried. Roboflow's end in "_mask.png".
std::vector<std::string> mask_names(const std::string& image, const Suffixes& suffixes) {
  const auto stem = suffixes.mask_stem(image);
  if (!stem) return {fmt::format("{}{}.png", without_extension(image), suffixes.mask)};
  const bool is_usual = suffixes == Suffixes{};
  std::vector<std::string> names{*stem + ".png", *stem + ".PNG"};
  if (is_usual) names.insert(names.end(), {image + ".png", *stem + "_mask.png"});
  names.insert(names.end(), {*stem + ".jpg", *stem + ".jpeg", fmt::format("{}{}", *stem, extension_of(image))});
  for (const char* extension : {".tif", ".tiff", ".bmp", ".gif", ".npy"}) {
    names.push_back(*stem + extension);
    if (is_usual) names.push_back(*stem + "_mask" + extension);
  }
  return names;
}

// Side by side, a PNG is a mask only if it is named for another image, and a TIFF or BMP if that is a JPEG or it has a
// suffix. Any other stays, if only to fail by name.
void leave_out_masks_among(std::vector<std::string>& names, const Suffixes& suffixes) {
  std::set<std::string> masks;
  for (const std::string& name : names)
    for (std::string& mask : mask_names(name, suffixes))
      if (mask != name && (format_by_name(mask) == OutputFormat::png || !suffixes.mask.empty() ||
                           (!has_web_format(mask) && (format_by_name(name) == OutputFormat::jpeg ||
                                                      without_extension(mask) != without_extension(name)))))
        masks.insert(std::move(mask));
  std::erase_if(names, [&](const std::string& name) { return masks.contains(name); });
}

// Where a sample's mask would be if it had the image's own name.
using PlacesOf = std::function<std::vector<PairedFile>(const Sample&)>;

std::vector<PairedFile> pair_masks(std::span<const Sample> samples, const PlacesOf& places_of,
                                   const Suffixes& suffixes) {
  return pair_files(samples, [&](const Sample& sample) {
    std::vector<PairedFile> candidates;
    for (const auto& [file, name] : places_of(sample))
      for (const std::string& mask : mask_names(std::string{last_part(name)}, suffixes))
        // Never the image itself, which a PNG beside its masks would otherwise be.
        if (std::error_code error; mask != last_part(sample.file) ||
                                   !std::filesystem::equivalent(folder_prefix(file) + mask, sample.file, error))
          candidates.push_back({folder_prefix(file) + mask, folder_prefix(name) + mask});
    return candidates;
  });
}

PlacesOf places_in(const std::filesystem::path& masks) {
  return [folder = (masks / "").native()](const Sample& sample) {
    std::vector<PairedFile> places{{folder + sample.name, sample.name}};
    if (const std::string name = without_images_folder(sample.name); name != sample.name)
      places.push_back({folder + name, name});
    return places;
  };
}

PlacesOf places_beside(const std::filesystem::path& root, std::string_view folder) {
  return [root, folder](const Sample& sample) {
    const std::string file = spelled_out(sample.file);
    return std::vector<PairedFile>{
        {with_folder(file, "images", folder).value_or(fmt::format("{}/{}/{}", root.native(), folder, sample.name)),
         with_folder(sample.name, "images", folder).value_or(sample.name)}};
  };
}

// By the usual names, or by the suffixes given; if none has a mask so, by the only suffixes that fit.
std::vector<PairedFile> find_masks(Dataset& dataset, const Input& input, const PlacesOf& places_of,
                                   std::string_view kind = "masks") {
  const Suffixes given = suffixes_given(input);
  std::vector<PairedFile> masks = pair_masks(dataset.samples, places_of, given);
  if (!std::ranges::all_of(masks, &std::string::empty, &PairedFile::file)) return masks;

  std::vector<std::string> images, files;
  std::set<std::string> folders;
  for (const Sample& sample : dataset.samples) {
    images.push_back(sample.name);
    for (const PairedFile& place : places_of(sample)) folders.insert(folder_prefix(place.file));
  }
  for (const std::string& folder : folders)
    if (resolved(folder) != resolved(folder_prefix(dataset.samples.front().file)))
      for (const auto& file : files_in(folder, {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".npy"}))
        files.push_back(file);
  const auto inferred = infer_suffixes(images, files, given);
  if (!inferred) return masks;
  dataset.notices.push_back(fmt::format("{}: paired as by {}", kind, inferred->words()));
  return pair_masks(dataset.samples, places_of, *inferred);
}

void add_mask(Sample& sample, PairedFile mask, const PlacesOf& places_of, std::string output_folder) {
  if (mask.file.empty())
    mask.file = fmt::format("{}{}", folder_prefix(places_of(sample).front().file), last_part(mask.name));
  sample.sidecars.insert(sample.sidecars.begin(),
                         {"masks", std::move(mask.file), "mask " + mask.name, std::move(output_folder), ".png"});
}

// Returns whether the masks are the dataset's only labels.
bool take_as_labels(Dataset& dataset, std::initializer_list<std::filesystem::path> legend_folders) {
  dataset.info.has_masks = true;
  if (dataset.info.kind != LabelKind::none) return false;
  dataset.info.kind = LabelKind::masks;
  dataset.info.format = "masks";
  read_legend(dataset, legend_folders);
  return true;
}

}  // namespace

void leave_out_masks(const std::filesystem::path& folder, const Input& input, std::vector<std::string>& names) {
  if (resolved(folder) == resolved(input.masks)) {
    leave_out_masks_among(names, suffixes_given(input));
    return;
  }
  for (const auto& within : {resolved(input.masks).lexically_relative(resolved(folder)),
                             spelled_out(input.masks).lexically_relative(spelled_out(folder))})
    std::erase_if(names,
                  [prefix = within.native() + '/'](const std::string& name) { return name.starts_with(prefix); });
}

void add_masks(Dataset& dataset, const Input& input) {
  const bool are_alone = take_as_labels(dataset, {input.masks, input.path, spelled_out(input.masks).parent_path()});
  const PlacesOf places_of = places_in(input.masks);
  std::vector<PairedFile> masks = find_masks(dataset, input, places_of);
  for (auto mask = masks.begin(); Sample & sample : dataset.samples) {
    if (are_alone) sample.output.insert(0, "images/");
    // Where the run has put "images/" before the name, "masks/" takes its place.
    const std::string place =
        sample.output == "images/" + sample.name ? sample.name : without_images_folder(sample.output);
    add_mask(sample, std::move(*mask++), places_of, "masks/" + folder_prefix(place));
  }
}

void leave_out_masks_beside(std::vector<std::string>& names, std::string_view folder) {
  std::set<std::string> folders;
  for (const std::string& name : names)
    if (const auto mask = with_folder(name, "images", folder)) folders.insert(lowered(folder_prefix(*mask)));
  std::erase_if(names, [&](const std::string& name) { return folders.contains(lowered(folder_prefix(name))); });
}

bool has_masks_beside(std::span<const Sample> samples, std::string_view folder) {
  if (samples.empty() || (!samples.front().sidecars.empty() && samples.front().sidecars.front().is_mask()))
    return false;
  return has_folder_beside(samples, folder);
}

bool has_folder_beside(std::span<const Sample> samples, std::string_view folder) {
  std::string last;
  return std::ranges::any_of(samples, [&](const Sample& sample) {
    if (!last.empty() && last == folder_prefix(sample.file)) return false;
    last = folder_prefix(sample.file);
    const auto mask = with_folder(spelled_out(sample.file).native(), "images", folder);
    return mask && is_folder(folder_prefix(*mask));
  });
}

void add_masks_beside(Dataset& dataset, const Input& input, std::string_view folder) {
  const std::filesystem::path root = is_folder(input.path) ? input.path : input.path.parent_path();
  const bool are_alone = take_as_labels(
      dataset,
      {root, root / folder, spelled_out(root).filename() == "images" ? spelled_out(root).parent_path() : root});
  if (!are_alone) read_legend_beside_objects(dataset, root);
  const PlacesOf places_of = places_beside(root, folder);
  std::vector<PairedFile> masks = find_masks(dataset, input, places_of);
  for (auto mask = masks.begin(); Sample & sample : dataset.samples) {
    if (are_alone && !with_folder(sample.output, "images", folder)) sample.output.insert(0, "images/");
    const std::string place =
        with_folder(sample.output, "images", folder).value_or(fmt::format("{}/{}", folder, sample.output));
    add_mask(sample, std::move(*mask++), places_of, folder_prefix(place));
  }
}

std::vector<std::string> find_like_masks(Dataset& dataset, const Input& input, std::string_view folder) {
  const PlacesOf places_of = input.masks.empty() ? places_beside(input.path, folder) : places_in(input.masks);
  std::vector<std::string> files;
  for (PairedFile& found : find_masks(dataset, input, places_of, folder))
    files.push_back(found.file.empty() ? places_of(dataset.samples[files.size()]).front().file : std::move(found.file));
  return files;
}

}  // namespace augmill
