#include "dataset/unread_images.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <unordered_set>

#include "codec/raster/raster.hpp"
#include "dataset/names.hpp"
#include "dataset/probe.hpp"
#include "dataset/used_files.hpp"
#include "util/string_escape.hpp"

namespace augmill {

OtherArrays leave_out_other_arrays(const std::filesystem::path& root, const ReadOptions& options, Listing& listing) {
  const auto is_array = [](const std::string& name) { return has_extension(name, ".npy"); };
  if (std::ranges::all_of(listing.images, is_array)) return {};
  OtherArrays arrays;
  for (const std::string& name : listing.images) {
    if (!is_array(name)) continue;
    const std::string start = first_bytes_of(root / name, 4096);
    if (auto cause = why_array_is_no_image(Bytes{start.begin(), start.end()}, options.layout))
      arrays[name] = std::move(*cause);
  }
  std::erase_if(listing.images, [&](const std::string& name) { return arrays.contains(name); });
  return arrays;
}

void warn_of_other_arrays(Dataset& dataset, const std::filesystem::path& root, OtherArrays arrays) {
  if (arrays.empty()) return;
  UsedFiles used{dataset};
  std::erase_if(arrays, [&](const auto& array) { return used.contains((root / array.first).native()); });
  if (arrays.empty()) return;
  const auto& [name, cause] = *arrays.begin();
  dataset.warnings.push_back(fmt::format("left out {} arrays that are not read as images, such as {}: {}",
                                         arrays.size(), printable(name), cause));
}

// Lists hold out images that lie among the others. A logo in a folder of its own is none of them.
void admit_unread(Listing& listing) {
  if (listing.unread.empty()) return;
  std::set<std::string> folders;
  for (const std::string& name : listing.images) folders.insert(folder_prefix(name));
  std::ranges::copy_if(listing.unread, std::back_inserter(listing.images), [&](const std::string& name) {
    return folders.contains(folder_prefix(name)) || sample_at("", name).split != Split::train;
  });
  std::ranges::sort(listing.images);
}

std::vector<std::string> keep_held_out_unread(Dataset& dataset, const Recipe& recipe) {
  if (std::ranges::none_of(dataset.samples, is_unread_format, &Sample::name)) return {};
  const bool holds_out = recipe.augment == Augment::train || (recipe.augment != Augment::all && dataset.info.holds_out);

  // A camera's raw file would share the labels of its JPEG.
  std::unordered_set<std::string> stems;
  for (const Sample& sample : dataset.samples)
    if (!is_unread_format(sample.name)) stems.emplace(without_extension(sample.output));

  std::vector<std::string> removed;
  std::vector<Sample> kept;
  for (Sample& sample : dataset.samples) {
    sample.is_unread = is_unread_format(sample.name);
    if (!sample.is_unread ||
        (holds_out && sample.split != Split::train && stems.emplace(without_extension(sample.output)).second)) {
      kept.push_back(std::move(sample));
      continue;
    }
    removed.push_back(sample.name);
    for (const Sidecar& sidecar : sample.sidecars)
      if (!sidecar.file.empty()) dataset.files.emplace_back(sidecar.file);
  }
  dataset.samples = std::move(kept);
  return removed;
}

void warn_of_unread(Dataset& dataset, const Listing& listing, std::span<const std::string> removed) {
  std::set<std::string_view> names{removed.begin(), removed.end()};
  names.insert(listing.unread.begin(), listing.unread.end());
  if (!names.empty() && !dataset.samples.empty()) {
    for (const Sample& sample : dataset.samples) names.erase(sample.name);
    const std::string root = root_of_names(dataset);
    UsedFiles used{dataset};
    std::erase_if(names, [&](std::string_view name) { return used.contains(root + std::string{name}); });
  }
  if (names.empty()) return;

  const std::string first = printable(*names.begin());
  dataset.warnings.insert(
      dataset.warnings.begin(),
      names.size() == 1
          ? "left out 1 file in a format that augmill does not read: " + first
          : fmt::format("left out {} files in formats that augmill does not read, such as {}", names.size(), first));
}

}  // namespace augmill
