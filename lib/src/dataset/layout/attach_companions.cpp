// Gives the samples the masks and pairs that were found, and places them in OUTPUT.

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/layout/companions.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/masks/legend.hpp"
#include "dataset/names.hpp"
#include "dataset/yolo/data_yaml.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// All the sets of one layer or pair.
class CompanionLookup {
 public:
  CompanionLookup(Reading& reading, std::span<CompanionSet> sets, std::string_view name) : reading_(reading) {
    std::vector<File> orphans;
    for (CompanionSet& set : sets) {
      if (set.name() != name) continue;
      sets_.push_back(&set);
      std::erase_if(set.pairing.pairs,
                    [&](const FilePair& pair) { return reading.claims.role(pair.image) != Role::image; });
      if (!set.pairing.layout.shares_files()) require_one_image(set.pairing);
      for (const FilePair& pair : set.pairing.pairs) {
        File& known = by_image_[pair.image.id()];
        if (known && to_lower(extension_of(known.name())) == to_lower(extension_of(pair.file.name())))
          throw UsageError{
              Diagnostic{.file = pair.image.name(),
                         .message = fmt::format("the image matches both {} and {}", known.name(), pair.file.name()),
                         .hint = "Rename one of them, or leave it out with --ignore."}};
        if (!known || has_extension(pair.file.name(), ".png")) known = pair.file;  // Of a mask in two formats.
        folders_.insert(folder_of(pair.image.name()));
      }
      for (const File orphan : set.pairing.orphans)
        if (reading.claims.role(orphan) == Role::harmless && reading.left_out.find(file_stem(orphan.name())).empty())
          orphans.push_back(orphan);
    }
    reading.report_orphans(orphans, first().layer.empty() ? "paired image" : "mask");
  }

  [[nodiscard]] const CompanionSet& first() const { return *sets_.front(); }

  // None if the sample needs no such file. A missing one is returned too, so that reading it fails by name.
  File find(const Sample& sample) {
    if (const auto found = by_image_.find(sample.image.id()); found != by_image_.end()) return found->second;
    const bool is_unlabelled_test = sample.split == Split::test && !folders_.contains(folder_of(sample.image.name()));
    if (!first().layer.empty() && (first().is_sparse || is_unlabelled_test)) return {};
    for (const CompanionSet* set : sets_)
      if (const auto fields = set->pairing.layout.images.match(sample.image.name()))
        return expect(set->pairing.layout.files.fill(*fields, "png"));
    return expect(fmt::format("{}/{}.png", first().name(), file_stem(sample.name)));
  }

 private:
  // A file of that name is another image's, or the pairing would have found it.
  File expect(const std::string& name) {
    return reading_.files.expect(reading_.files.find(name) ? name + " (missing)" : name);
  }

  Reading& reading_;
  std::vector<const CompanionSet*> sets_;
  std::unordered_map<FileId, File> by_image_;
  std::set<std::string_view> folders_;
};

// The masks keep their own folder if they have one, and the same names as their images.
bool can_stay(const Pairing& pairing) {
  return std::ranges::all_of(pairing.pairs, [](const FilePair& pair) {
    return is_under(pair.file.name(), "") && folder_of(pair.file.name()) != folder_of(pair.image.name()) &&
           file_stem(pair.file.name()).size() == file_stem(pair.image.name()).size();
  });
}

// Where no labels say where the images are, they go to images/, in place of the folders that they all share.
void move_to_images_folder(std::span<Sample> samples, bool keeps_names) {
  std::size_t shared = keeps_names ? 0 : shared_folders_size(samples.front().output, samples.back().output);
  while (split_of_folders(samples.front().output.substr(0, shared)).value_or(Split::train) != Split::train)
    shared = folder_prefix(std::string_view{samples.front().output}.substr(0, shared - 1)).size();
  for (Sample& sample : samples)
    if (keeps_names || !with_folder(sample.output, "images", "")) sample.output.replace(0, shared, "images/");
}

std::string mask_folder(const Sample& sample, std::string_view layer, bool is_from_folder) {
  const std::string& image = sample.output;
  const auto in_place_of_images = [&](std::string_view name) {
    return with_folder(image, "images", name).value_or(with_folder(image, "JPEGImages", name).value_or(""));
  };
  if (const std::string beside = in_place_of_images(layer); !beside.empty() && !is_from_folder)
    return folder_prefix(beside);
  const std::string rest = image == "images/" + sample.name ? sample.name : in_place_of_images("");
  return fmt::format("{}/{}", layer, folder_prefix(rest.empty() ? image : rest));
}

void describe(Reading& reading, const CompanionSet& set) {
  if (set.is_given || set.pairing.pairs.empty() || set.pairing.pairs[0].file == set.pairing.pairs[0].image) return;
  const FilePair& example = set.pairing.pairs.front();
  reading.dataset.notices.push_back(fmt::format(
      "{}: {} goes with {}, and so on{}", set.layer.empty() ? "pair " + set.pair.name : "masks", example.file.name(),
      example.image.name(), set.layer.empty() && set.pair.nearest ? "; they are never interpolated" : ""));
}

}  // namespace

void Companions::attach() {
  Dataset& dataset = reading_.dataset;
  DatasetInfo& info = dataset.info;
  if (reading_.lists_masks) std::erase_if(sets_, [](const CompanionSet& set) { return !set.layer.empty(); });
  if (reading_.lists_companions) std::erase_if(sets_, [](const CompanionSet& set) { return !set.is_given; });
  if (sets_.empty() || dataset.samples.empty()) return;
  const bool keeps_folders =
      std::ranges::all_of(dataset.samples, [](const Sample& sample) { return sample.output == sample.image.name(); }) &&
      std::ranges::all_of(sets_, [](const CompanionSet& set) {
        return !set.is_from_folder && (set.layer.empty() || can_stay(set.pairing));
      });
  const bool is_from_folder =
      std::ranges::any_of(sets_, [](const CompanionSet& set) { return set.is_from_folder && !set.layer.empty(); });
  const bool has_own_places =
      info.has_index || dataset.samples.front().object_file() != nullptr || find_format(info.format)->needs_objects;
  const bool has_pairs = std::ranges::any_of(sets_, &std::string_view::empty, &CompanionSet::layer);
  const bool moves = !has_own_places && (!keeps_folders || has_pairs);
  if (moves) move_to_images_folder(dataset.samples, is_from_folder);

  std::set<std::string_view> done;
  for (const CompanionSet& set : sets_) {
    if (!done.insert(set.name()).second) continue;
    CompanionLookup lookup{reading_, sets_, set.name()};
    describe(reading_, set);
    const bool has_masks_dir = reading_.data_yaml && !reading_.data_yaml->config.masks_dir.empty() && !set.is_given;
    const std::string_view folder =
        has_masks_dir && set.layer == "masks" ? reading_.data_yaml->config.masks_dir : set.layer;
    if (set.layer.empty()) info.pairs.push_back(set.pair);
    for (Sample& sample : dataset.samples) {
      const File file = lookup.find(sample);
      if (set.layer.empty()) sample.pairs.push_back(file);
      if (set.layer.empty() || !file) continue;
      const LabelFile mask{
          set.layer, file,
          keeps_folders && !moves ? folder_prefix(file.name()) : mask_folder(sample, folder, set.is_from_folder),
          ".png"};
      // The mask of classes comes first.
      const auto after = std::ranges::find_if_not(
          sample.label_files, mask.is_class_mask() ? &LabelFile::is_class_mask : &LabelFile::is_mask);
      sample.label_files.insert(after, mask);
      info.has_masks |= mask.is_class_mask();
    }
  }
  if (has_masks()) read_legend(reading_);
}

}  // namespace augmill
