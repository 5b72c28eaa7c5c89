#include "dataset/layout/label_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>

#include "augmill/error.hpp"
#include "dataset/folders/folders.hpp"
#include "dataset/layout/companions.hpp"
#include "dataset/layout/file_kinds.hpp"
#include "dataset/layout/given_places.hpp"
#include "dataset/layout/infer.hpp"
#include "dataset/layout/input_files.hpp"
#include "dataset/layout/unexplained.hpp"
#include "dataset/masks/object_masks.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

bool has_label_extension(File file, bool is_index) {
  return std::ranges::any_of(dataset_formats(), [&](const DatasetFormat* format) {
    return format->has_index == is_index && format->takes_extension_of(file.name());
  });
}

std::vector<File> with_label_extension(std::vector<File> files, bool is_index) {
  // Asking the formats about each of 100,000 files would take longer than listing them.
  std::map<std::string_view, bool> known;
  std::erase_if(files, [&](File file) {
    const auto [entry, is_new] = known.try_emplace(extension_of(file.name()));
    if (is_new) entry->second = has_label_extension(file, is_index);
    return !entry->second;
  });
  return files;
}

// The variants of YOLO share one reader.
bool reads_like(const DatasetFormat* one, const DatasetFormat* other) {
  return one != nullptr && other != nullptr && one->open == other->open;
}

bool is_beside(const FilePair& pair) { return folder_of(pair.image.name()) == folder_of(pair.file.name()); }

}  // namespace

LabelFiles::LabelFiles(Reading& reading) : reading_(reading) {
  const DatasetFormat* asked = reading.format_asked();
  if (asked != nullptr && asked->extensions.empty()) return;
  reading.images = ImageIndex{reading.claimed_as(Role::image)};
  if (!reading.input.annotations.empty()) {
    take_given();
    return;
  }
  candidates_ = with_label_extension(reading.claimed_as(Role::unclaimed), false);
  take_known();
  std::vector<File> others = with_label_extension(reading.claimed_as(Role::unclaimed), true);
  const std::string own = reading.files.source().root().filename();
  std::erase_if(others, [&](File file) { return paired_.contains(file.id()) || is_harmless_by_name(file.name()); });
  find_indexes(others);
  // An index outside INPUT counts if it is named for INPUT, as instances_train2017.json is for train2017/.
  std::erase_if(indexes_, [&](const auto& index) {
    const std::string& name = index.first.name();
    if ((asked != nullptr && own == "images") || is_under(name, "") ||
        file_stem(name).find(own) != std::string_view::npos)
      return false;
    if (own == "images")
      reading.dataset.notices.push_back(
          fmt::format("{} lies outside INPUT, so it is read only with --annotations", name));
    return true;
  });
  if (asked != nullptr && asked->has_index) {
    // So that reading the only candidate says what is wrong with it.
    std::erase_if(others,
                  [&](File file) { return !asked->takes_extension_of(file.name()) || !is_under(file.name(), ""); });
    if (indexes_.empty() && others.size() == 1) indexes_.emplace_back(others.front(), asked);
  }
}

void LabelFiles::take_given() {
  const std::filesystem::path& place = reading_.input.annotations;
  const bool is_path = !is_pattern(place.native()) || reading_.files.exists(reading_.files.admit_argument(place));
  const std::string name = is_path ? mount_path(reading_, "--annotations", place) : mount_pattern(reading_, place);
  std::vector<File> files = reading_.claimed_as(Role::unclaimed);
  if (is_path && reading_.files.is_folder(name)) {
    std::erase_if(files, [&](File file) { return !is_under(file.name(), name); });
    candidates_ = with_label_extension(files, false);
    find_indexes(with_label_extension(files, true));
    return;
  }
  const Pattern pattern{is_path ? escape_pattern(name) : name};
  std::erase_if(files, [&](File file) { return is_image_name(file.name()) || !pattern.match(file.name()); });
  if (pattern.has(PathField::id)) {
    add(pair_by_pattern(reading_, "--annotations", name, files));
    return;
  }
  if (is_path) files = {reading_.files.expect(name)};
  if (files.empty()) throw UsageError{fmt::format("--annotations {}: the pattern matches no file", name)};
  if (is_listed(to_lower(extension_of(files.front().name())), ".yaml .yml")) {
    Input retry = reading_.input;
    retry.path = files.front().path();
    retry.annotations.clear();
    throw UsageError{Diagnostic{.file = files.front().name(),
                                .message = "a YAML file describes a whole dataset, but --annotations takes label files",
                                .hint = "Give the file as INPUT.",
                                .retry = std::make_shared<const Input>(std::move(retry))}};
  }
  const DatasetFormat* asked = reading_.format_asked();
  if (asked != nullptr && !asked->has_index)
    throw UsageError{Diagnostic{.message = fmt::format("--labels {} needs one label file per image", asked->name),
                                .hint = "Give --annotations a folder, or a pattern with {id}."}};
  for (const File file : files)
    indexes_.emplace_back(file, asked != nullptr                                     ? asked
                                : csv_format.takes_extension_of(file.name())         ? &csv_format
                                : imagefolder_format.takes_extension_of(file.name()) ? &imagefolder_format
                                                                                     : &coco_format);
}

void LabelFiles::take_known() {
  if (candidates_.empty()) return;
  const NameFilter names{reading_.files.all()};
  for (const KnownLayout& row : known_layouts()) {
    const Layout layout{Pattern{row.images}, Pattern{row.files}};
    if (row.role == Role::annotation && names.may_match(layout.images) && names.may_match(layout.files))
      add(pair_files(layout, reading_.images.images(), unpaired()));
  }
}

void LabelFiles::find_indexes(std::span<const File> files) {
  constexpr std::size_t most_in_folder = 256;  // More are some other format's, with a file for each image.
  std::map<std::string_view, std::size_t> counts;
  for (const File file : files) ++counts[folder_of(file.name())];
  for (const File file : files) {
    if (counts[folder_of(file.name())] > most_in_folder) continue;
    const DatasetFormat* format = detect_format({file, file.text_head(), reading_.images});
    if (format != nullptr && format->has_index) indexes_.emplace_back(file, format);
  }
}

std::vector<File> LabelFiles::unpaired() const {
  std::vector<File> files = candidates_;
  std::erase_if(files, [&](File file) { return paired_.contains(file.id()); });
  return files;
}

void LabelFiles::add(const Pairing& pairing) {
  std::map<std::string, Pairing> by_extension;
  for (const FilePair& pair : pairing.pairs)
    by_extension.try_emplace(to_lower(extension_of(pair.file.name())), Pairing{pairing.layout})
        .first->second.pairs.push_back(pair);
  for (auto& [extension, part] : by_extension) {
    Set set = detect(std::move(part));
    if (set.format != nullptr && set.format->has_index) continue;  // It is named for an image by chance.
    const std::vector<FilePair>& pairs = set.pairing.pairs;
    for (std::size_t at = 0; at < pairs.size(); ++at) {
      const bool is_shared = !paired_.insert(pairs[at].file.id()).second ||
                             (at + 1 < pairs.size() && pairs[at + 1].file == pairs[at].file);
      if (!is_shared && (set.format != nullptr || set.is_blank)) labelled_.insert(pairs[at].image.id());
    }
    sets_.push_back(std::move(set));
  }
}

// A few files decide. Each of the others is parsed when its image is read, and fails by name if it is something else.
LabelFiles::Set LabelFiles::detect(Pairing pairing) const {
  constexpr int enough = 9;
  std::map<const DatasetFormat*, int> votes;
  int seen = 0;
  const auto vote = [&](File file) {
    const std::string head = file.text_head();
    if (trimmed(head).empty()) return;
    ++votes[detect_format({file, head, reading_.images})];
    ++seen;
  };
  for (const std::size_t at : spread_positions(pairing.pairs.size(), enough)) vote(pairing.pairs[at].file);
  if (seen == 0)
    for (auto pair = pairing.pairs.begin(); pair != pairing.pairs.end() && seen < enough; ++pair) vote(pair->file);

  const DatasetFormat* best = nullptr;
  for (const DatasetFormat* format : dataset_formats())
    if (votes[format] > (best != nullptr ? votes[best] : votes[nullptr] / 2)) best = format;
  return {std::move(pairing), best, seen == 0};
}

// An image that a file was paired with may since have turned out to be a mask, a pair or a cache.
void LabelFiles::forget_other_images() {
  for (Set& set : sets_)
    std::erase_if(set.pairing.pairs,
                  [&](const FilePair& pair) { return reading_.claims.role(pair.image) != Role::image; });
  std::erase_if(sets_, [](const Set& set) { return set.pairing.pairs.empty(); });
}

void LabelFiles::infer() {
  forget_other_images();
  for (int round = 0; round < most_inferences; ++round) {
    std::vector<File> files = unpaired();
    std::erase_if(files, [&](File file) {
      return is_harmless_by_name(file.name()) || is_class_list(file.name()) ||
             std::ranges::count(indexes_, file, &decltype(indexes_)::value_type::first) > 0;
    });
    if (files.empty()) return;
    // Where the other images of a folder have labels, a file that is named differently is a slip, and no layout.
    std::set<std::string_view> labelled_folders;
    for (const Set& set : sets_)
      if (set.format != nullptr && set.format != &captions_format)
        for (const FilePair& pair : set.pairing.pairs) labelled_folders.insert(folder_of(pair.image.name()));
    std::vector<File> images = reading_.claimed_as(Role::image);
    std::erase_if(images, [&](File image) { return labelled_folders.contains(folder_of(image.name())); });

    std::optional<Pairing> best;
    for (const NameMatch& match : find_name_matches(images, files))
      if (Pairing pairing = pair_like(match, images, files);
          !pairing.is_ambiguous() && pairing.pairs.size() > (best ? best->pairs.size() : 0))
        best = std::move(pairing);
    if (!best) return;
    const std::size_t known = sets_.size();
    add(*best);
    // Any text that happens to share a word with an image's name would pass for its caption.
    if (sets_.size() > known && sets_.back().format == &captions_format && 2 * best->pairs.size() < images.size())
      sets_.back().format = nullptr;
    for (const FilePair& pair : best->pairs) paired_.insert(pair.file.id());
  }
}

const DatasetFormat* LabelFiles::choose_format() const {
  if (const DatasetFormat* asked = reading_.format_asked()) return asked;
  if (reading_.data_yaml && reading_.input.annotations.empty()) return &yolo_format;
  for (const DatasetFormat* format : dataset_formats())
    if (std::ranges::count(sets_, format, &Set::format) > 0 ||
        std::ranges::count(indexes_, format, &decltype(indexes_)::value_type::second) > 0)
      return format;
  // Empty text files are the labels of backgrounds, or captions that are still to be written.
  for (const Set& set : sets_)
    if (set.is_blank && has_extension(set.pairing.pairs[0].file.name(), ".txt"))
      return is_beside(set.pairing.pairs[0]) ? &captions_format : &yolo_format;
  if (reading_.input.annotations.empty()) return nullptr;
  throw UsageError{
      Diagnostic{.message = fmt::format("--annotations {}: augmill cannot detect the format of these files",
                                        reading_.input.annotations.native()),
                 .hint = "Name their format with --labels."}};
}

void LabelFiles::attach(const DatasetFormat& format) {
  // Files that seem to be of no format are read if there are no others, so that each says what is wrong with it.
  const bool has_detected = std::ranges::any_of(sets_, [&](const Set& set) { return reads_like(set.format, &format); });
  std::erase_if(sets_, [&](const Set& set) {
    const FilePair& first = set.pairing.pairs.front();
    if (set.format != nullptr && set.format != &captions_format) return !reads_like(set.format, &format);
    const bool is_likely = set.is_blank || !is_beside(first) || (set.format == nullptr && !has_detected);
    return set.format != &format && !(format.takes_extension_of(first.file.name()) && is_likely);
  });

  std::unordered_map<FileId, File> by_image;
  for (const Set& set : sets_) {
    require_one_image(set.pairing);
    for (const FilePair& pair : set.pairing.pairs)
      if (by_image.emplace(pair.image.id(), pair.file).second) reading_.claims.claim(pair.file, Role::annotation);
  }
  // An image without a file gets one where the others have theirs, since it may gain objects.
  const auto usual_name = [&](const Sample& sample) {
    for (const Set& set : sets_)
      if (const auto fields = set.pairing.layout.images.match(sample.image.name()))
        return set.pairing.layout.files.fill(*fields, "");
    return sample.name;
  };
  for (Sample& sample : reading_.dataset.samples) {
    const auto found = by_image.find(sample.image.id());
    const File file = found == by_image.end() ? File{} : found->second;
    const std::string name = file ? file.name() : usual_name(sample);
    const std::string_view first = format.extensions.substr(0, format.extensions.find(' '));
    const bool keeps_extension = file && is_listed(extension_of(file.name()), format.extensions);
    sample.label_files.push_back({.file = file,
                                  .output_folder = folder_prefix(is_under(name, "") ? name : sample.name),
                                  .output_extension = keeps_extension ? extension_of(file.name()) : first});
  }
}

const DatasetFormat& LabelFiles::open(const Companions& companions) {
  Dataset& dataset = reading_.dataset;
  if (dataset.samples.empty()) return plain_format;
  forget_other_images();
  const DatasetFormat* format = choose_format();
  if (companions.object_masks() && (format == nullptr || format->extensions.empty())) {
    open_object_masks(reading_, *companions.object_masks());
    return masks_format;
  }
  if (companions.object_masks())
    throw UsageError{
        Diagnostic{.file = companions.object_masks()->pairs.front().file.name(),
                   .message = fmt::format("the file is the mask of one object, but INPUT also has {}", format->title),
                   .hint = fmt::format("Give --labels masks, or leave the masks out with --ignore.")}};
  if (companions.has_masks() && (format == nullptr || format == &plain_format)) {
    const bool is_voc = companions.sets().front().layer.starts_with("Segmentation");
    format = is_voc ? &voc_format : &masks_format;
  }
  if (format == nullptr)
    format = has_class_folders(reading_, !companions.sets().empty()) ? &folders_format : &plain_format;

  std::vector<File> indexes;
  for (const auto& [file, its_format] : indexes_)
    if (its_format == format) indexes.push_back(file);
  if (format->has_index || format->extensions.empty())
    sets_.clear();
  else
    attach(*format);
  const bool has_labels = !sets_.empty() || !indexes.empty() || (!format->has_index && !companions.sets().empty());
  if (!has_labels && (!format->extensions.empty() || format == &masks_format)) refuse_missing_labels(reading_, *format);

  if (format != &folders_format) {  // The {class} of --images then only says where the images are.
    for (Sample& sample : dataset.samples) sample.classes.clear();
    dataset.info.categories = {};
  }
  dataset.info.format = format->name;
  dataset.info.has_index = format->has_index;
  dataset.info.kind = companions.has_masks() && sets_.empty() ? LabelKind::masks : LabelKind::none;
  format->open(reading_, indexes);
  const File example = !indexes.empty() ? indexes.front() : !sets_.empty() ? sets_[0].pairing.pairs[0].file : File{};
  if (reading_.format_asked() == nullptr)
    dataset.notices.insert(dataset.notices.begin(),
                           example ? fmt::format("labels: {}, detected from {}", format->name, example.name())
                           : format == &plain_format ? std::string{"labels: none found"}
                                                     : fmt::format("labels: {}", format->name));
  return *format;
}

}  // namespace augmill
