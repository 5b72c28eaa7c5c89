#include "dataset/layout/unexplained.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/csv/table.hpp"
#include "dataset/layout/file_kinds.hpp"
#include "dataset/layout/infer.hpp"
#include "dataset/layout/pattern.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "storage/archive/archive_source.hpp"
#include "util/paths.hpp"
#include "util/string_escape.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

constexpr std::string_view unread_image_extensions =
    ".apng .dcm .dicom .exr .hdr .ico .j2k .jp2 .jxl .jxr .pam .pbm .pgm .pnm .ppm .psd .qoi .svg .tga .nii .mha .nrrd "
    ".svs .arw .cr2 .cr3 .dng .nef .orf .pef .raf .rw2";
constexpr std::string_view table_extensions =
    ".mat .xlsx .xls .ods .parquet .feather .arrow .npy .npz .pkl .pickle .h5 .hdf5 .tfrecord .tfrecords .record "
    ".sqlite .shp .geojson .gpkg";
constexpr std::string_view label_words =
    "annotation annotations annot annos anno instances labels gt groundtruth truth bbox bboxes boxes landmarks "
    "keypoints";

// Formats that augmill does not read, by two pieces of their text. The first that fits counts.
struct Signature {
  std::string_view one, other, title;
};
constexpr auto signatures = std::to_array<Signature>({
    {"<annotations", "", "CVAT XML"},
    {"<images", "<box", "dlib XML"},
    {"_via_", "", "VIA labels"},
    {R"("regions")", R"("filename")", "VIA labels"},
    {R"("from_name")", R"("to_name")", "Label Studio labels"},
    {R"("coordinates")", R"("label")", "Create ML labels"},
    {R"("classTitle")", "", "Supervisely labels"},
    {R"("imgHeight")", R"("objects")", "Cityscapes polygons"},
    {R"("bbox")", "", "boxes"},
    {R"("box2d")", "", "boxes"},
    {R"("boxes")", "", "boxes"},
    {R"("polygon")", "", "polygons"},
    {"n_points", "", "landmarks"},
});

// Names that differ only in case or in leading zeros resemble each other.
std::string plain_id(std::string_view id) {
  std::string plain;
  for (const std::string& word : name_words(id))
    plain += word.substr(std::min(word.find_first_not_of('0'), word.size() - 1)) + ' ';
  return case_fold(plain);
}

bool starts_with_numbers(std::string_view head) {
  std::string line{head.substr(0, head.find_first_of("\r\n"))};
  std::ranges::replace(line, ',', ' ');
  return std::ranges::count_if(split_words(line),
                               [](std::string_view word) { return parse_number(word).has_value(); }) >= 2;
}

// A class and 14 numbers, and perhaps a score.
bool starts_like_kitti(std::string_view head) {
  const std::vector<std::string_view> words = split_words(head.substr(0, head.find_first_of("\r\n")));
  const auto is_number = [](std::string_view word) { return parse_number(word).has_value(); };
  return (words.size() == 15 || words.size() == 16) && !is_number(words[0]) &&
         std::all_of(words.begin() + 1, words.end(), is_number);
}

// Whether every digit of a JSON text is inside a string, so that it holds no coordinates or class numbers.
bool has_only_names(std::string_view json) {
  bool is_in_string = false;
  return std::ranges::none_of(json, [&](char letter) {
    is_in_string ^= letter == '"';
    return !is_in_string && letter >= '0' && letter <= '9';
  });
}

// A file that cannot be read looks empty to the detectors. A FIFO or a socket has no size, and no labels.
std::optional<std::string> why_start_is_unreadable(File file) {
  bool has_size = false;
  try {
    has_size = file.size() > 0;
    std::ignore = file.read_part(0, 1 << 16);
  } catch (const InputError& error) {
    if (has_size) return error.diagnostic().message;
  }
  return std::nullopt;
}

class LeftoverFiles {
 public:
  LeftoverFiles(Reading& reading, const DatasetFormat& format) : reading_(reading), format_(format) {}

  void account() && {
    std::vector<File> files = reading_.claimed_as(Role::unclaimed), unmatched;
    std::erase_if(files, [&](File file) {
      if (!is_under(file.name(), "") || is_harmless_by_name(file.name())) return true;
      const bool is_left_out = is_image_name(file.name()) && reading_.picks_images;
      if (is_left_out) unmatched.push_back(file);
      return is_left_out;
    });
    if (!reading_.input.images.empty() && !unmatched.empty()) {
      reading_.note_left_out(unmatched, "image", "that --images does not match");
      reading_.dataset.left_out["unmatched"] += std::ssize(unmatched);
    }
    if (!files.empty()) index_stems();
    for (const File file : files) classify(file);

    reading_.report_orphans(orphans_, "label file");
    reading_.note_left_out(second_copies_, "file", "with a second set of labels for the same images");
    for (const auto& [key, group] : unexplained_)
      if (group.can_be_ignored)
        reading_.refuse_files(group.files, group.reason);
      else
        reading_.refuse_without_retry(group.reason);
  }

 private:
  struct Group {
    Diagnostic reason;
    std::vector<File> files;
    bool can_be_ignored;
  };

  void index_stems() {
    for (const Sample& sample : reading_.dataset.samples) {
      const Sample*& known = by_stem_[case_fold(file_stem(sample.name))];
      if (known == nullptr || has_label_file(*known)) known = &sample;
    }
    for (const File file : reading_.claimed_as(Role::ignored)) left_out_.insert(case_fold(file_stem(file.name())));
    for (const File file : reading_.left_out.images()) left_out_.insert(case_fold(file_stem(file.name())));
  }

  [[nodiscard]] static bool has_label_file(const Sample& sample) {
    return sample.object_file() != nullptr && sample.object_file()->file;
  }

  [[nodiscard]] const Sample* sample_called(std::string_view stem) const {
    const auto found = by_stem_.find(case_fold(is_image_name(stem) ? without_extension(stem) : stem));
    return found == by_stem_.end() ? nullptr : found->second;
  }

  // Files with the same `kind` share one message.
  void refuse(File file, std::string_view kind, std::string message, std::string hint, bool can_be_ignored = true) {
    const Diagnostic reason{.file = file.name(), .message = std::move(message), .hint = std::move(hint)};
    const std::string key = fmt::format("{} {}", kind, to_lower(extension_of(file.name())));
    unexplained_.try_emplace(key, Group{reason, {}, can_be_ignored}).first->second.files.push_back(file);
    if (can_be_ignored) refused_[folder_prefix(file.name()) + key.substr(kind.size() + 1)] = key;
  }

  void classify(File file) {
    const std::string& name = file.name();
    const std::string extension = to_lower(extension_of(name));
    const Sample* sample = sample_called(file_stem(name));
    // One file has already refused the run. The like of it that lie beside it need not be read.
    if (const auto known = refused_.find(folder_prefix(name) + extension);
        known != refused_.end() && sample != nullptr) {
      unexplained_.at(known->second).files.push_back(file);
    } else if (file.is_broken()) {
      refuse(file, "broken", "this is a broken link, or a folder that cannot be read",
             "Repair it, or leave it out with --ignore.");
    } else if (is_listed(extension, unread_image_extensions) || name.ends_with(".nii.gz")) {
      refuse(file, "image", "the file is an image in a format that augmill does not read",
             "Convert it to PNG, TIFF or JPEG, or leave it out with --ignore.");
    } else if (sample == nullptr && (is_archive_name(name) || is_other_archive_name(name))) {
      if (!reading_.dataset.samples.empty() && holds_more_data(file))
        refuse(file, "archive", "the archive seems to hold images or labels that are not unpacked in INPUT",
               "Unpack it there, give it with --annotations or --masks, or leave it out with --ignore.");
    } else if (is_unwanted(file, sample)) {
      return;
    } else if (const std::string head = file.text_head();
               is_listed(extension, table_extensions) || head.find('\0') != std::string::npos) {
      classify_binary(file, sample);
    } else {
      classify_text(file, head, sample);
    }
  }

  // A download often stays beside what it was unpacked to. Splits may use the same names, so the sizes count too.
  [[nodiscard]] bool holds_more_data(File archive) {
    std::vector<ArchiveMember> members = peek_into_archive(reading_.files.source(), archive.name());
    if (members.empty()) {
      const std::string_view own = base_name(archive.name()), stem = own.substr(0, own.find('.'));
      return (split_in_words(stem) || has_word(stem, label_words) || has_word(stem, "images masks")) &&
             !reading_.files.is_folder(folder_prefix(archive.name()) + std::string{stem});
    }
    if (by_base_name_.empty())
      for (const File file : reading_.files.all())
        if (!file.is_broken()) by_base_name_.emplace(base_name(file.name()), file);
    std::erase_if(members, [](const ArchiveMember& member) {
      return member.type != ArchiveMember::Type::file || is_hidden_member(member.name);
    });
    // Labels are edited after unpacking, so images decide if they make up much of it.
    if (4 * std::ranges::count_if(members, is_image_name, &ArchiveMember::name) >= std::ssize(members))
      std::erase_if(members, [](const ArchiveMember& member) { return !is_image_name(member.name); });
    int missing = 0, unpacked = 0, others = 0;
    for (const std::size_t at : spread_positions(members.size(), 31)) {
      const std::string& name = members[at].name;
      const bool is_label =
          is_listed(to_lower(extension_of(name)), ".json .jsonl .xml .txt .csv .tsv") && !is_harmless_by_name(name);
      const auto [first, last] = by_base_name_.equal_range(base_name(name));
      if (is_image_name(name) ? reading_.picks_images : !is_label || reading_.chooses_labels())
        ++others;
      else if (std::any_of(first, last, [&](const auto& one) { return one.second.size() == members[at].size; }))
        ++unpacked;
      else
        ++missing;
    }
    return missing > unpacked && 2 * missing > others;
  }

  [[nodiscard]] bool is_unwanted(File file, const Sample* sample) const {
    const bool follows_its_image = sample == nullptr && left_out_.contains(case_fold(file_stem(file.name())));
    const bool caches_latents = &format_ == &captions_format && has_extension(file.name(), ".npz");
    return (&format_ == &plain_format && reading_.chooses_labels()) || follows_its_image || caches_latents ||
           is_copy_of_list(file);
  }

  // As Food-101's train.json is of train.txt.
  [[nodiscard]] bool is_copy_of_list(File file) const {
    const File list = reading_.files.find(std::string{without_extension(file.name())} + ".txt");
    return list && reading_.claims.role(list) == Role::list && has_extension(file.name(), ".json") &&
           has_only_names(file.text_head());
  }

  [[nodiscard]] bool may_hold_splits(std::string_view name, std::string_view head) const {
    const auto is_held_out = [](const Sample& sample) { return sample.split != Split::train; };
    const auto has = [&](std::string_view key) { return head.find(key) != std::string_view::npos; };
    const bool has_keys = (has(R"("train": [)") || has(R"("train":[)")) && (has(R"("val)") || has(R"("test")"));
    return (names_splits(name) || has_keys) && std::ranges::none_of(reading_.dataset.samples, is_held_out);
  }

  static std::string pairing_hint(File file, File image) {
    const auto pattern = [](File one, std::string_view name) {
      return shell_word(
          fmt::format("{}{}{}", escape_pattern(folder_prefix(one.name())), name, extension_of(one.name())));
    };
    return fmt::format("Show how the names match, as in --images {} --annotations {}.", pattern(image, "{id}"),
                       pattern(file, "gt_{id}"));
  }

  void refuse_namesake(File file, const Sample& sample) {
    refuse(
        file, "namesake",
        fmt::format("the file is named after the image {}, but augmill does not read its format",
                    base_name(sample.image.name())),
        "It would not be transformed with its image. Convert it to a format that --labels takes, or leave it out with "
        "--ignore.");
  }

  void classify_binary(File file, const Sample* sample) {
    const bool is_table = is_listed(to_lower(extension_of(file.name())), table_extensions);
    if (sample == nullptr && is_table) sample = sample_within(file_stem(file.name()));
    if (sample != nullptr)
      refuse_namesake(file, *sample);
    else if (reading_.dataset.info.kind == LabelKind::none &&
             (is_table || has_word(base_name(file.name()), label_words)))
      refuse(file, "table", "the file may hold the labels of these images, but augmill cannot read it",
             "Save it as CSV or COCO JSON, or leave it out with --ignore.");
  }

  void classify_text(File file, std::string_view head, const Sample* sample) {
    const std::string& name = file.name();
    if (const auto error = head.empty() ? why_start_is_unreadable(file) : std::nullopt) {
      refuse(file, "unreadable", *error, "Download or export it again, or leave it out with --ignore.");
      return;
    }
    if (trimmed(head).empty()) {
      const bool is_index = has_extension(name, ".csv") ||
                            (has_extension(name, ".json") && reading_.dataset.info.kind == LabelKind::none) ||
                            (is_listed(to_lower(extension_of(name)), ".json .yaml .yml .xml") &&
                             (split_in_words(base_name(name)) || has_word(base_name(name), label_words) ||
                              has_word(base_name(name), "data dataset coco")));
      if (is_index)
        refuse(file, "empty", "the file is empty", "Download or export it again, or leave it out with --ignore.");
      return;
    }
    const DatasetFormat* format = detect_format({file, head, reading_.images});
    if (format != nullptr && (format != &captions_format || sample != nullptr)) {
      classify_labels(file, *format, sample);
      return;
    }
    const auto signature = std::ranges::find_if(signatures, [&](const Signature& one) {
      return head.find(one.one) != std::string_view::npos && head.find(one.other) != std::string_view::npos;
    });
    if (sample == nullptr && starts_with_numbers(head)) sample = sample_within(file_stem(name));
    // Without its splits, held-out images would be trained on, so no command is offered.
    if (sample == nullptr && may_hold_splits(name, head))
      refuse(file, "splits", "the file seems to assign the images to splits, but augmill does not read its format",
             "List the images' names in train.txt and val.txt instead. To train on all images, leave it out with "
             "--ignore.",
             false);
    else if (signature != signatures.end() && !is_class_list(name))
      refuse(file, signature->title,
             fmt::format("the file holds {}, in a format that augmill does not read", signature->title),
             "Export the labels as COCO, YOLO or VOC, or leave them out with --ignore.");
    else if (sample != nullptr && starts_like_kitti(head))
      refuse(file, "KITTI", "the file holds KITTI labels, which augmill does not read",
             "Copy the image's name and fields 1 and 5 to 8 of each line into a CSV file with the header "
             "image,class,xmin,ymin,xmax,ymax. Then leave these files out with --ignore.");
    else if (sample != nullptr && !is_class_list(name))
      refuse_namesake(file, *sample);
    else if (const File image = image_named_in(head, is_class_list(name)))
      refuse(file, "names",
             fmt::format("the file names images, such as {}, but augmill does not read its format", image.name()),
             "Save it as a CSV file with a header, or leave it out with --ignore.");
    else if (numbers_some_images(file, head))
      refuse_numbered_table(file);
    else if (is_class_list(name) && !starts_with_numbers(head))
      carry(file);
    else if ((has_word(base_name(name), label_words) || has_word(base_name(folder_of(name)), label_words)) &&
             (reading_.dataset.info.kind == LabelKind::none || starts_with_numbers(head)))
      refuse(file, "labels", "the file seems to hold labels, but augmill does not read its format",
             "Convert it to a format that --labels takes, or leave it out with --ignore.");
  }

  // Too few numbers to be detected as a table of labels. Where other labels were read, it takes room for a box.
  [[nodiscard]] bool numbers_some_images(File file, std::string_view head) const {
    if (!csv_format.takes_extension_of(file.name()) || reading_.chooses_labels()) return false;
    const std::vector<CsvRow> rows = skim_csv(head);
    const bool is_unlabelled = reading_.dataset.info.kind == LabelKind::none;
    if (rows.size() < 2 || !(is_unlabelled || &format_ == &folders_format) ||
        rows[0].cells.size() < (is_unlabelled ? 2U : 5U) || std::ranges::any_of(rows[0].cells, counts_training_steps))
      return false;
    for (std::size_t column = 0; column < rows[0].cells.size(); ++column) {
      const auto names_image = [&](const CsvRow& row) { return !reading_.images.find(row[column]).empty(); };
      if (2 * std::count_if(rows.begin() + 1, rows.end(), names_image) >= std::ssize(rows)) return true;
    }
    return false;
  }

  void refuse_numbered_table(File file) {
    reading_.retry.annotations = file.path();
    reading_.refuse(
        {.file = file.name(),
         .message = "the numbers in one column match the names of images, so the table may hold their labels",
         .hint = "Read it with --annotations, or leave it out with --ignore."});
  }

  void classify_labels(File file, const DatasetFormat& format, const Sample* sample) {
    const bool is_own_format = format.open == format_.open;
    const bool is_labelled =
        sample != nullptr && (has_label_file(*sample) || format_.has_index || format_.extensions.empty());
    const auto is_equal = [&] {
      return is_own_format && sample->object_file()->file.head(1 << 16) == file.head(1 << 16);
    };
    // A format does not choose between two sets of its own files, but a data.yaml or --annotations does.
    const bool is_chosen =
        is_own_format ? reading_.lists_images || !reading_.input.annotations.empty() : reading_.chooses_labels();
    if (format.has_index ? reading_.chooses_labels() : is_labelled && (is_chosen || is_equal())) {
      second_copies_.push_back(file);
    } else if (!is_own_format && &format_ != &plain_format && &format_ != &folders_format) {
      if (reading_.input.annotations.empty() && !reading_.input_file) reading_.retry.format = format_.name;
      refuse(file, format.name, fmt::format("the file holds {}, but INPUT also has {}", format.title, format_.title),
             fmt::format("Choose with --labels {} or --labels {}.", format_.name, format.name));
    } else if (is_own_format && is_labelled) {
      refuse(file, "second",
             fmt::format("this is a second label file for {}, in addition to {}", sample->image.name(),
                         sample->object_file()->file.name()),
             "Give the folder of the right labels with --annotations, or leave these files out with --ignore.");
    } else if (const Sample* unlabelled = sample != nullptr ? sample : resembled(file_stem(file.name()))) {
      const LabelFile* wanted = unlabelled->object_file();
      refuse(file, "misplaced",
             fmt::format("the file holds {} and seems to belong to {}, which has no labels", format.title,
                         unlabelled->image.name()),
             wanted != nullptr ? fmt::format("Rename it to {}.", wanted->output_for(unlabelled->name))
                               : pairing_hint(file, unlabelled->image),
             false);
    } else if (is_own_format || reading_.dataset.samples.empty()) {
      orphans_.push_back(file);
    } else {
      refuse(file, "unpaired", fmt::format("the file holds {}, but its name matches no image", format.title),
             pairing_hint(file, reading_.dataset.samples.front().image), false);
    }
  }

  // The sample whose stem is part of this one, as IMG_1 is of GT_IMG_1.
  [[nodiscard]] const Sample* sample_within(std::string_view stem) const {
    for (const std::string_view id : ids_in(stem))
      if (const Sample* sample = sample_called(id); sample != nullptr && id.size() > 1) return sample;
    return nullptr;
  }

  // An image without labels whose stem holds this one, or is held in it.
  const Sample* resembled(std::string_view stem) {
    if (!unlabelled_) {
      unlabelled_.emplace();
      for (const Sample& sample : reading_.dataset.samples)
        if (!has_label_file(sample))
          for (const std::string_view id : ids_in(file_stem(sample.name)))
            (*unlabelled_)[id.size() == file_stem(sample.name).size()].emplace(plain_id(id), &sample);
    }
    const auto& [parts, wholes] = *unlabelled_;
    if (const auto found = parts.find(plain_id(stem)); found != parts.end()) return found->second;
    for (const std::string_view id : ids_in(stem))
      if (const auto found = wholes.find(plain_id(id)); found != wholes.end()) return found->second;
    return nullptr;
  }

  // A name with its extension is enough. Without one, a word or a number may match by chance, so it takes several.
  [[nodiscard]] File image_named_in(std::string_view text, bool needs_extension) const {
    constexpr std::string_view between = " \t\r\n,;:|\"'<>=[]{}()\\/";
    const std::size_t lines = std::ranges::count(text, '\n');
    const std::size_t enough =
        std::clamp<std::size_t>(lines > 2 ? std::min(lines, by_stem_.size() / 2) : by_stem_.size() / 2, 2, 8);
    std::unordered_set<const Sample*> named;
    for (std::size_t start = 0, end = 0; (start = text.find_first_not_of(between, end)) != std::string_view::npos;) {
      end = text.find_first_of(between, start);
      const std::string_view word = text.substr(start, end - start);
      const bool is_file_name = is_image_name(word), is_short_number = word.size() < 4 && parse_number(word);
      const Sample* sample = is_file_name || !(needs_extension || is_short_number) ? sample_called(word) : nullptr;
      if (sample == nullptr && is_file_name)  // A name may hold spaces.
        for (std::size_t from = start; sample == nullptr && from > 1 && text[from - 1] == ' ' && start - from < 128;) {
          from = text.find_last_of(between, from - 2) + 1;
          sample = sample_called(text.substr(from, start + word.size() - from));
        }
      if (sample == nullptr) continue;
      named.insert(sample);
      if (is_file_name || named.size() >= enough) return sample->image;
    }
    return {};
  }

  void carry(File file) {
    const Bytes bytes = file.bytes(max_config_bytes);
    reading_.dataset.carried[file.name()] = {bytes.begin(), bytes.end()};
    reading_.claims.claim(file, Role::config);
  }

  Reading& reading_;
  const DatasetFormat& format_;
  std::unordered_map<std::string, const Sample*> by_stem_;  // Of several, one without labels.
  std::unordered_set<std::string> left_out_;
  std::unordered_multimap<std::string_view, File> by_base_name_;
  std::optional<std::array<std::unordered_map<std::string, const Sample*>, 2>>
      unlabelled_;  // By parts; by whole stems.
  std::vector<File> orphans_, second_copies_;
  std::map<std::string, Group> unexplained_;
  std::map<std::string, std::string> refused_;  // The group of each folder and extension that has one.
};

}  // namespace

void account_for_other_files(Reading& reading, const DatasetFormat& format) {
  LeftoverFiles{reading, format}.account();
}

void refuse_missing_labels(Reading& reading, const DatasetFormat& format) {
  Diagnostic reason{.file = reading.input.path,
                    .message = fmt::format("no {} were found for any image, such as {}", format.title,
                                           reading.dataset.samples.front().image.name()),
                    .hint = format.extensions.empty() ? "Give their folder or pattern with --masks."
                                                      : "Give their file, folder or pattern with --annotations."};
  for (const File file : reading.claimed_as(Role::unclaimed)) {
    if (is_image_name(file.name()) || is_harmless_by_name(file.name())) continue;
    const DatasetFormat* found = detect_format({file, file.text_head(), reading.images});
    if (found == nullptr || found == &captions_format) continue;
    if (found->open == format.open) {
      reason.hint = fmt::format(
          "The name of {} matches no image. Show how the names match with --images and --annotations.", file.name());
    } else {
      Input retry = reading.input;
      retry.format = found->name;
      reason.hint = fmt::format("{} holds {}.", file.name(), found->title);
      if (!reading.input_file) reason.retry = std::make_shared<const Input>(std::move(retry));
    }
    break;
  }
  if (!reading.options.lists_problems || format.has_index) throw UsageError{std::move(reason)};
}

}  // namespace augmill
