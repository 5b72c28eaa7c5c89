#include "dataset/masks/unused_masks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <unordered_map>

#include "dataset/masks/find_masks.hpp"
#include "dataset/names.hpp"
#include "dataset/sniff.hpp"
#include "util/string_escape.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// An image may have several masks, as in Cityscapes, so only those with the suffix of the paired ones count.
void find_orphan_masks(Dataset& dataset, const Listing& listing, UsedFiles& used) {
  std::set<std::string> folders, left_out;
  for (const std::string& name : listing.unread) left_out.emplace(without_extension(last_part(name)));

  std::vector<std::string> orphans;
  for (const Sample& sample : dataset.samples)
    for (const Sidecar& mask : sample.sidecars) {
      if (!mask.is_mask() || !folders.insert(folder_prefix(mask.file)).second) continue;
      const std::string folder = folder_prefix(mask.file) + '.';
      if (resolved(folder) == resolved(folder_prefix(sample.file) + '.')) continue;  // There, they count as images.

      const std::string_view own = without_extension(last_part(mask.file));
      const std::string_view image = without_extension(last_part(sample.name));
      const std::string suffix{std::ranges::mismatch(own, image).in1, own.end()};
      const bool is_loose = folded(own) == folded(image);
      for (const auto& file : files_in(folder, {".png", ".tif", ".tiff", ".bmp", ".gif", ".npy"}))
        if (const std::string stem = file.stem();
            (is_loose || stem.ends_with(suffix)) && !left_out.contains(stem) && !used.contains(file.native()))
          orphans.push_back(folder_prefix(mask.name.substr(mask.name.starts_with("mask ") ? 5 : 0)) +
                            file.filename().native());
    }
  if (orphans.empty()) return;
  std::string message = fmt::format("left out {} masks that have no image, such as {}", orphans.size(), orphans[0]);
  dataset.unused.push_back({std::move(orphans), std::move(message), "is a mask that has no image"});
}

// "a/gt/" of "a/gt/b/c.png". Empty if no folder is named as those of masks are.
std::string_view mask_folder_of(std::string_view name) {
  constexpr auto words =
      std::to_array<std::string_view>({"mask", "annot", "label", "seg", "trimap", "ground", "gtfine", "gtcoarse"});
  for (std::size_t end = name.rfind('/'); end != std::string_view::npos && end > 0; end = name.rfind('/', end - 1)) {
    const std::string folder = lowered(last_part(name.substr(0, end)));
    if (folder == "gt" || folder == "ann" || folder.starts_with("gt_") || folder.ends_with("_gt") ||
        std::ranges::any_of(words, [&](std::string_view word) { return folder.find(word) != std::string::npos; }))
      return name.substr(0, end + 1);
  }
  return {};
}

class MaskFolders {
 public:
  MaskFolders(Dataset& dataset, const Input& input, const std::string& root)
      : dataset_(dataset), input_(input), root_(root) {}

  // Returns whether it found one.
  bool search(const Listing& listing, UsedFiles& used) {
    std::map<std::string_view, std::vector<std::string_view>> folders;
    for (const std::string& name : listing.images)
      if (const std::string_view folder = mask_folder_of(name); !folder.empty() && !used.contains(root_ + name))
        folders[folder].push_back(name);
    if (folders.empty()) return false;

    for (const Sample& sample : dataset_.samples) by_stem_.emplace(without_extension(last_part(sample.name)), &sample);
    return std::ranges::any_of(folders, [&](const auto& entry) { return report(entry.first, entry.second); });
  }

 private:
  // The image whose stem is the mask's, or starts it. Of several, the nearest in the tree.
  [[nodiscard]] const Sample* image_of(std::string_view mask, std::string_view folder) const {
    constexpr int most_namesakes = 64;
    const auto shared = [&](const Sample* sample) { return std::ranges::mismatch(mask, sample->name).in1; };
    for (std::string_view stem = without_extension(last_part(mask)); !stem.empty();) {
      const Sample* best = nullptr;
      auto [found, end] = by_stem_.equal_range(stem);
      for (int count = 0; found != end && count < most_namesakes; ++found, ++count)
        if (!found->second->name.starts_with(folder) && (best == nullptr || shared(found->second) > shared(best)))
          best = found->second;
      const std::size_t cut = stem.find_last_of("_-.");
      if (best != nullptr || cut == std::string_view::npos) return best;
      stem = stem.substr(0, cut);
    }
    return nullptr;
  }

  bool report(std::string_view folder, std::span<const std::string_view> names) {
    constexpr std::size_t probes = 16;
    std::size_t tried = 0, paired = 0;
    std::string_view mask;
    for (std::size_t index = 0; index < names.size(); index += 1 + names.size() / probes, ++tried)
      if (image_of(names[index], folder) != nullptr && paired++ == 0) mask = names[index];
    if (2 * paired <= tried || !looks_like_mask(root_ + std::string{mask})) return false;

    const Sample& image = *image_of(mask, folder);
    const bool are_images = std::ranges::count(dataset_.samples, mask, &Sample::name) > 0;
    dataset_.unused.push_back(
        {{names.begin(), names.end()},
         fmt::format("{} seems to hold masks, such as {} for {}, which are {}\n  give {} to read them as masks", folder,
                     mask, image.name, are_images ? "taken for images" : "left out", hint(folder, mask, image))});
    return true;
  }

  [[nodiscard]] std::string hint(std::string_view folder, std::string_view mask, const Sample& image) const {
    std::string masks = "--masks " + shell_word(root_ + std::string{folder.substr(0, folder.size() - 1)});
    const std::string below = folder_prefix(mask.substr(folder.size())), own = folder_prefix(image.name);
    if (below == own || below == with_folder(own, "images", "") || below == with_folder(own, "JPEGImages", ""))
      return masks;
    if (has_masks_beside(std::span{&image, 1}) && input_.masks.empty()) return "--labels auto";

    const std::string images = root_ + own.substr(0, own.size() - (own.ends_with(below) ? below.size() : 0));
    return fmt::format("{} as INPUT, with {}", shell_word(images), masks);
  }

  Dataset& dataset_;
  const Input& input_;
  const std::string& root_;
  std::multimap<std::string_view, const Sample*> by_stem_;
};

}  // namespace

void find_unused_masks(Dataset& dataset, const Input& input, const Listing& listing, const std::string& root,
                       UsedFiles& used) {
  if (!dataset.picks_images) find_orphan_masks(dataset, listing, used);
  if (dataset.info.has_masks || dataset.info.format == "voc") return;
  if (MaskFolders{dataset, input, root}.search(listing, used)) return;

  // They lie outside what was listed.
  if (dataset.info.kind != LabelKind::objects || !has_masks_beside(dataset.samples) ||
      std::ranges::count(dataset.info.pairs, "masks", &ImagePair::name) > 0)
    return;
  const bool is_whole = is_folder(root + "masks") && is_folder(root + "images");
  dataset.unused.push_back({{"masks"},
                            fmt::format("left out the folder masks beside the images\n  give {} to read them as masks",
                                        is_whole ? "--masks " + shell_word(root + "masks") : "--labels auto")});
}

}  // namespace augmill
