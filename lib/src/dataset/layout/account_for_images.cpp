// Each image is a sample whose role is certain, is left out for a reason, or refuses the run.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "dataset/layout/appearance.hpp"
#include "dataset/layout/samples.hpp"
#include "dataset/names.hpp"
#include "util/paths.hpp"
#include "util/string_escape.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

struct ImageFolder {
  std::vector<File> images;
  std::size_t labelled = 0;
  Split split = Split::train;
};

class ImageAccounts {
 public:
  ImageAccounts(Reading& reading, const LabelFiles& labels, const Companions& companions)
      : reading_(reading), info_(reading.dataset.info), labels_(labels), companions_(companions) {
    for (const Sample& sample : reading.dataset.samples) {
      ImageFolder& folder = folders_[folder_of(sample.image.name())];
      folder.images.push_back(sample.image);
      folder.split = sample.split;
      if (has_labels(sample)) ++folder.labelled;
    }
  }

  // Twins that both have labels of their own are separate images. If only one has, that is the input.
  bool refuse_doubtful_twins() {
    const std::vector<Sample>& samples = reading_.dataset.samples;
    for (Twins twins : companions_.doubts()) {
      const auto image = std::ranges::find(samples, twins.example.image, &Sample::image);
      const auto twin = std::ranges::find(samples, twins.example.file, &Sample::image);
      if (image == samples.end() || twin == samples.end()) continue;
      const auto is_labelled = [&](const Sample& one) { return folders_.at(folder_of(one.image.name())).labelled > 0; };
      if (twins.kind == TwinKind::namesakes ? is_labelled(*image) == is_labelled(*twin)
                                            : has_labels(*twin) && (has_labels(*image) || info_.has_index))
        continue;
      if (has_labels(*twin)) twins.example = twins.example.reversed();
      if (has_labels(*twin) || twins.name.empty()) twins.name = pair_name(twins.example, "target");
      const std::vector<File> images = reading_.claimed_as(Role::image);
      const Layout layout = simplify(pair_like(twins.example, images, images));
      const bool is_mask = twins.kind == TwinKind::doubtful_mask;
      reading_.retry.images = layout.images.text();
      for (const CompanionSet& set : companions_.sets())  // Under --images, only flags make pairs.
        if (set.layer.empty() && std::ranges::count(reading_.retry.pairs, set.pair.name, &ImagePair::name) == 0)
          reading_.retry.pairs.push_back({set.pair.name, simplify(set.pairing).files.text(), set.pair.nearest});
      if (is_mask)
        reading_.retry.masks = layout.files.text();
      else
        reading_.retry.pairs.push_back({twins.name, layout.files.text(), twins.nearest});
      reading_.refuse({.file = twins.example.file.name(),
                       .other = twins.example.image.name(),
                       .message = fmt::format("the file may be the {} of {}, because their names match",
                                              is_mask ? "mask" : "pair", twins.example.image.name()),
                       .hint = "If they are separate images or classes, give --images '**/{id}.*'."});
      return true;
    }
    return false;
  }

  // Masks whose names fit no image would be augmented as photographs.
  bool refuse_unpaired_masks() {
    if (folders_.size() < 2 || reading_.picks_images || reading_.is_own_output) return false;
    std::set<std::pair<std::string_view, std::string_view>> tried;
    for (const auto& [path, folder] : folders_) {
      const File first = folder.images.front();
      if (folder.labelled > 0 || tried.size() >= 8 || tried.contains({base_name(path), extension_of(first.name())}))
        continue;
      const auto sibling = partner_of(path, folder);
      if (sibling == folders_.end()) continue;
      tried.emplace(base_name(path), extension_of(first.name()));
      const auto own = appearance_of(first), other = appearance_of(sibling->second.images.front());
      if (!own || !other || !own->is_mask || (other->is_mask && !names_masks(path))) continue;
      if (!names_masks(path) && own->size != other->size) continue;
      refuse_masks(path, sibling->first, sibling->second.images.size() == 1);
      return true;
    }
    return false;
  }

  void leave_out_unlisted() {
    if (!info_.has_index && !reading_.lists_images) return;
    std::vector<File> whole_folders;
    std::set<std::string_view> unlabelled_tests;
    for (const auto& [path, folder] : folders_) {
      if (folder.labelled > 0 || reading_.picks_images) continue;
      if (folder.split == Split::test && info_.has_index)
        unlabelled_tests.insert(path);
      else
        whole_folders.insert(whole_folders.end(), folder.images.begin(), folder.images.end());
    }
    reading_.refuse_files(whole_folders, {.message = "the labels list no image from this image's folder",
                                          .hint = "Add these images to the labels, or leave them out with --ignore."});
    std::vector<File> unlisted = reading_.remove_samples([&](const Sample& sample) {
      return sample.record == Sample::no_record && !unlabelled_tests.contains(folder_of(sample.image.name()));
    });
    if (unlisted.size() <= whole_folders.size()) return;
    reading_.note_left_out(unlisted, "image", "that the labels do not list");
    reading_.dataset.left_out["unlisted"] += std::ssize(unlisted);
  }

  // A background has no label file, but a whole split or a stray folder without any has lost its labels.
  void refuse_unlabelled_folders() {
    if (info_.has_index || (info_.kind != LabelKind::objects && !companions_.has_masks() && info_.pairs.empty()))
      return;
    if (companions_.object_masks() || (labels_.sets().empty() && is_sparse())) return;
    std::map<Split, std::vector<File>> whole_splits;
    std::vector<File> strays, backgrounds;
    for (const Sample& sample : reading_.dataset.samples) {
      const std::string_view path = folder_of(sample.image.name());
      if (has_label_file(sample) || (sample.split == Split::test && info_.pairs.empty())) continue;
      if (!has_label_files_in(sample.split))
        whole_splits[sample.split].push_back(sample.image);
      else if (folders_.at(path).labelled == 0 && !reading_.picks_images && !reading_.lists_images &&
               !fits_layout(sample.image))
        strays.push_back(sample.image);
      else if (info_.kind == LabelKind::objects)
        backgrounds.push_back(sample.image);
    }
    for (const auto& [split, images] : whole_splits)
      reading_.refuse_files(
          images, {.message = fmt::format("the image has no {}, and neither has any other image in {}",
                                          labels_.sets().empty() && !companions_.has_masks() ? "pair" : "labels",
                                          name_of(split)),
                   .hint = "Add the missing files, or leave these images out with --ignore."});
    reading_.refuse_files(
        strays,
        {.message = "the image has no labels, and is outside the folders of labelled images",
         .hint =
             "If these images are backgrounds, give --images '**/{id}.*'. Otherwise leave them out with --ignore."});
    if (!backgrounds.empty())
      reading_.dataset.notices.push_back(fmt::format("backgrounds: {} without a label file, such as {}",
                                                     count_of(backgrounds.size(), "image"),
                                                     backgrounds.front().name()));
  }

  void refuse_unsplit(std::span<const UnsplitFolder> unsplit) {
    if (reading_.states_splits || reading_.picks_images) return;
    std::vector<File> images;
    for (const UnsplitFolder& one : unsplit) {
      if (one.may_be_a_class && (info_.kind == LabelKind::classes || info_.kind == LabelKind::none)) continue;
      for (auto folder = folders_.lower_bound(folder_of(one.folder));
           folder != folders_.end() && folder->first.starts_with(folder_of(one.folder)); ++folder)
        if (folder->second.split == Split::train &&
            (one.is_loose ? folder->first == folder_of(one.folder) : is_under(folder->first, folder_of(one.folder))))
          for (const File image : folder->second.images)
            if (reading_.claims.role(image) == Role::image) images.push_back(image);
    }
    reading_.refuse_files(
        images,
        {.message = "the image is in no split, though the folders beside its folder are named after splits",
         .hint = "Put train, val or test into its folder's name. To train on it as it is, give --images '**/{id}.*'."});
  }

 private:
  using Folders = std::map<std::string_view, ImageFolder>;

  [[nodiscard]] bool has_label_file(const Sample& sample) const {
    const auto is_there = [&](File file) { return file && reading_.claims.role(file) != Role::unclaimed; };
    return std::ranges::any_of(sample.label_files, is_there, &LabelFile::file) ||
           std::ranges::any_of(sample.pairs, is_there);
  }

  [[nodiscard]] bool has_labels(const Sample& sample) const {
    if (info_.has_index || reading_.lists_images || companions_.object_masks())
      return sample.record != Sample::no_record;
    return has_label_file(sample);
  }

  bool has_label_files_in(Split split) {
    const auto [entry, is_new] = splits_with_files_.try_emplace(split);
    if (is_new)
      entry->second = std::ranges::any_of(reading_.dataset.samples, [&](const Sample& sample) {
        return sample.split == split && has_label_file(sample);
      });
    return entry->second;
  }

  [[nodiscard]] bool is_sparse() const { return std::ranges::all_of(companions_.sets(), &CompanionSet::is_sparse); }

  // Under images/, any folder is the dataset's. Where labels lie beside the images, every folder would match.
  [[nodiscard]] bool fits_layout(File image) const {
    const auto fits = [&](const Layout& layout) {
      return layout.images.literal_size() > 1 && layout.images.match(image.name());
    };
    return has_word(folder_of(image.name()), "background backgrounds bg negative negatives empty") ||
           std::ranges::any_of(labels_.sets(), [&](const LabelFiles::Set& set) { return fits(set.pairing.layout); });
  }

  // The folder whose images these could be the masks of: any, if it is named for masks; otherwise the only sibling, if
  // that has one image, or as many as this one.
  [[nodiscard]] Folders::const_iterator partner_of(std::string_view path, const ImageFolder& folder) const {
    if (names_masks(path))
      return std::ranges::find_if(folders_, [](const auto& other) { return !names_masks(other.first); });
    if (!is_listed(to_lower(extension_of(folder.images.front().name())), ".png .gif .bmp .tif .tiff"))
      return folders_.end();
    const std::string parent = folder_prefix(path);
    auto sibling = folders_.end();
    for (auto other = folders_.lower_bound(parent); other != folders_.end() && other->first.starts_with(parent);
         ++other) {
      if (other->first == path) continue;
      if (sibling != folders_.end()) return folders_.end();
      sibling = other;
    }
    const bool fits = sibling != folders_.end() && sibling->second.split == folder.split &&
                      (sibling->second.images.size() == 1 || sibling->second.images.size() == folder.images.size());
    return fits ? sibling : folders_.end();
  }

  void refuse_masks(std::string_view path, std::string_view images, bool is_per_object) {
    const File first = folders_.at(path).images.front();
    Diagnostic reason{.file = first.name(),
                      .message = "the file looks like a mask, but its name matches no image",
                      .hint =
                          "Show how the names match with --images and --masks. If the file is an ordinary image, give "
                          "--images '**/{id}.*'."};
    // As in ID/image/a.png beside ID/cells/1.png and ID/cells/2.png.
    if (const std::string_view own = folder_of(path); is_per_object && !own.empty() && own == folder_of(images)) {
      const std::string start = escape_pattern(folder_prefix(own)) + "{id}/";
      reading_.retry.images = start + escape_pattern(base_name(images)) + "/*.*";
      reading_.retry.masks = start + escape_pattern(base_name(path)) + "/*.*";
    }
    reading_.refuse(std::move(reason));
  }

  Reading& reading_;
  const DatasetInfo& info_;
  const LabelFiles& labels_;
  const Companions& companions_;
  Folders folders_;
  std::map<Split, bool> splits_with_files_;
};

}  // namespace

void account_for_images(Reading& reading, std::span<const UnsplitFolder> unsplit, const LabelFiles& labels,
                        const Companions& companions) {
  ImageAccounts accounts{reading, labels, companions};
  const bool guesses = reading.format_asked() != &plain_format && reading.format_asked() != &folders_format;
  // Until it is known which images are samples, further doubts would only confuse.
  if (guesses && (accounts.refuse_doubtful_twins() || accounts.refuse_unpaired_masks())) return;
  accounts.leave_out_unlisted();
  accounts.refuse_unlabelled_folders();
  if (reading.format_asked() != &plain_format) accounts.refuse_unsplit(unsplit);
}

}  // namespace augmill
