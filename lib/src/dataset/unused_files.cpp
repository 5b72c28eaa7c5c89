#include "dataset/unused_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <system_error>
#include <unordered_map>
#include <unordered_set>

#include "augmill/error.hpp"
#include "dataset/formats.hpp"
#include "dataset/masks/unused_masks.hpp"
#include "dataset/names.hpp"
#include "dataset/probe.hpp"
#include "dataset/sniff.hpp"
#include "dataset/text.hpp"
#include "dataset/used_files.hpp"
#include "dataset/yolo/format.hpp"
#include "util/string_escape.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

std::optional<Dataset> try_to_open(const Input& input, const ReadRequest& request) try {
  const DatasetFormat* format = find_format(input.format);
  if (format == nullptr) return std::nullopt;
  return format->open({input, request.recipe, request.listing, request.output, request.follows_layout});
} catch (const Error&) {
  return std::nullopt;
}

std::uintmax_t size_or_zero(const std::string& file) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  return error ? 0 : size;
}

struct Leftover {
  std::string file, name;
};

// The leftovers of one folder that have one extension.
struct LeftoverGroup {
  std::vector<Leftover> files;
  bool among_labels = false;  // Labels with that extension were paired there,
  bool among_images = false;  // and their images are there too.
};

class FileAudit {
 public:
  FileAudit(Dataset& dataset, const ReadRequest& request, const std::set<std::string>& reported)
      : dataset_(dataset),
        input_(request.input),
        request_(request),
        reported_(reported),
        root_(is_folder(input_.path) ? (input_.path / "").native() : root_of_names(dataset)),
        used_(dataset) {}

  void run() && {
    // The root of a data.yaml may hold far more than the dataset, so it is searched only when labels are missing.
    const bool is_listed = is_folder(input_.path), lists_root = !is_listed && has_split_without_labels();
    if (lists_root) own_listing_ = list_folder(root_, request_.output);
    listing_ = is_listed ? &request_.listing : &own_listing_;

    if (!dataset_.picks_images) gather_beside_labels();
    for (const std::string& name : listing_->others) gather({root_ + name, name});
    if (!is_listed && !lists_root) gather_without_listing();

    if (!groups_.empty()) index_stems();
    for (const auto& [key, group] : groups_) sort_out(group);
    report();
    if (!reported_.contains("masks") && !reported_.contains("voc"))
      find_unused_masks(dataset_, input_, *listing_, root_, used_);
  }

 private:
  [[nodiscard]] bool has_split_without_labels() const {
    std::map<Split, bool> has_labels;
    for (const Sample& sample : dataset_.samples)
      has_labels[sample.split] |= !std::ranges::all_of(sample.sidecars, &std::string::empty, &Sidecar::file);
    return std::ranges::any_of(has_labels, [](const auto& split) { return !split.second; });
  }

  static std::string key_of(std::string_view name) { return folder_prefix(name) + lowered(extension_of(name)); }

  void gather(Leftover leftover) {
    if (is_documentation(leftover.name) || used_.contains(leftover.file)) return;
    used_.add(leftover.file);
    groups_[key_of(leftover.name)].files.push_back(std::move(leftover));
  }

  // Lists of classes at the root, and what a labelling tool left beside images that have no labels.
  void gather_without_listing() {
    for (const auto& file : files_in(root_ + '.', {".txt", ".names", ".labels", ".pbtxt"}))
      if (is_class_list(file.native())) gather({file, file.filename()});
    for (const Sample& sample : dataset_.samples) {
      if (has_label_file(sample)) continue;
      for (const char* extension : {".json", ".xml"})
        if (const auto file = fmt::format("{}{}", without_extension(sample.file), extension); is_there(file))
          gather({file, fmt::format("{}{}", without_extension(sample.name), extension)});
    }
  }

  // These folders may lie outside INPUT.
  void gather_beside_labels() {
    std::set<std::string> seen;
    for (const Sample& sample : dataset_.samples) {
      const Sidecar* labels = sample.object_file();
      if (labels == nullptr || labels->file.empty() || !seen.insert(key_of(labels->file)).second) continue;

      const std::string folder = folder_prefix(labels->file) + '.';
      for (const auto& file : files_in(folder, {lowered(extension_of(labels->file))}))
        gather({file, folder_prefix(labels->name) + file.filename().native()});
      if (const auto group = groups_.find(key_of(labels->name)); group != groups_.end()) {
        group->second.among_labels = true;
        group->second.among_images = resolved(folder) == resolved(folder_prefix(sample.file) + '.');
      }
    }
  }

  static std::string stem_of(std::string_view name) { return folded(without_extension(last_part(name))); }

  static bool has_label_file(const Sample& sample) {
    return sample.object_file() != nullptr && !sample.object_file()->file.empty();
  }

  void index_stems() {
    std::unordered_set<std::string_view> names;
    for (const Sample& sample : dataset_.samples) {
      const Sample*& known = samples_[stem_of(sample.name)];
      if (known == nullptr || has_label_file(*known)) known = &sample;
      names.insert(sample.name);
    }
    for (const auto* images : {&listing_->images, &listing_->unread})
      for (const std::string& name : *images)
        if (!names.contains(name)) left_out_.insert(stem_of(name));
  }

  [[nodiscard]] std::optional<LabelFileKind> sniff(const Leftover& leftover) const {
    return sniff_labels(leftover.name, beginning_of(leftover.file),
                        [&](std::string_view stem) { return samples_.contains(folded(stem)); });
  }

  // In a large group a few files speak for all, so that the cost does not grow with their number.
  void sort_out(const LeftoverGroup& group) {
    constexpr std::size_t probes = 8;
    const std::vector<Leftover>& files = group.files;
    const bool is_large = files.size() > 2 * probes;
    std::optional<LabelFileKind> common;
    for (std::size_t index = 0; is_large && !common && index < files.size(); index += files.size() / probes)
      common = sniff(files[index]);

    for (const Leftover& leftover : files) {
      const bool is_list = is_class_list(leftover.name) || split_named(stem_of(leftover.name));
      const auto kind = is_large && !is_list ? common : sniff(leftover);
      const bool is_own = kind && !kind->is_index && !kind->format.empty() && input_.format.starts_with(kind->format);

      if (is_own || (!kind && !is_list && group.among_labels && !group.among_images))
        add_own(leftover, group);
      else if (kind)
        foreign_.try_emplace(kind->title, *kind, std::vector<Leftover>{}).first->second.second.push_back(leftover);
      else if (is_class_list(leftover.name))
        carry(leftover);
    }
  }

  void add_own(const Leftover& leftover, const LeftoverGroup& group) {
    const std::string stem = stem_of(leftover.name);
    const auto sample = samples_.find(stem);
    const bool is_wanted = sample != samples_.end() && !has_label_file(*sample->second);
    if (!is_wanted && left_out_.contains(stem)) return;  // It goes with its image.

    if (sample == samples_.end() || (group.among_labels && !is_wanted)) {
      orphans_.push_back(leftover.name);
    } else if (!is_wanted) {
      seconds_.push_back(leftover.name);
    } else {
      if (misplaced_.empty()) wanting_ = sample->second;
      misplaced_.push_back(leftover.name);
    }
  }

  void carry(const Leftover& leftover) {
    constexpr std::uintmax_t most_bytes = 16 << 20;
    if (!reported_.empty()) return;  // It stays with the labels that it names.
    try {
      if (size_or_zero(leftover.file) > most_bytes) throw InputError{leftover.name + ": is larger than 16 MB"};
      const Bytes bytes = read_named(leftover.file, leftover.name);
      dataset_.carried[leftover.name] = {bytes.begin(), bytes.end()};
      dataset_.files.emplace_back(leftover.file);
    } catch (const InputError& error) {
      dataset_.warnings.push_back(fmt::format("left out a list of classes, {}", error.what()));
    }
  }

  // A hint is tried before it is given. A large COCO file is not read for that.
  [[nodiscard]] std::string hint_for(const LabelFileKind& kind, std::span<const Leftover> files) const {
    if (kind.format.empty()) return "augmill does not read that format";
    constexpr std::uintmax_t most_to_try = 16 << 20;
    const bool is_index = !is_folder(input_.path);
    const ReadRequest request{input_, request_.recipe, *listing_, request_.output, request_.follows_layout};

    for (const Leftover& leftover : files.first(kind.is_index ? std::min<std::size_t>(files.size(), 4) : 1)) {
      Input other{.path = is_index ? std::filesystem::path{root_} : input_.path, .format = std::string{kind.format}};
      std::string words = "--labels " + other.format;
      if (kind.is_index) words += " --annotations " + shell_word((other.annotations = leftover.file).native());

      const bool works = (kind.format == "coco" && size_or_zero(leftover.file) > most_to_try) ||
                         reads_any(other, request, kind.is_index ? std::span{&leftover, 1} : files);
      if (!works) continue;
      if (is_index) words = fmt::format("{} as INPUT, with {}", shell_word(root_), words);
      return fmt::format("give {} to read {}{}{}", words, files.size() > 1 && !kind.is_index ? "them" : leftover.name,
                         input_.format == "none" ? "" : " instead", flags_in_the_way(kind));
    }
    return fmt::format("--labels {} finds no images for {} in INPUT", kind.format, files.size() > 1 ? "them" : "it");
  }

  static bool reads_any(const Input& input, const ReadRequest& request, std::span<const Leftover> files) {
    const std::optional<Dataset> dataset = try_to_open(input, request);
    if (!dataset || dataset->samples.empty()) return false;
    UsedFiles used{*dataset};
    return !input.annotations.empty() ||
           std::ranges::any_of(files, [&](const Leftover& leftover) { return used.contains(leftover.file); });
  }

  [[nodiscard]] std::string flags_in_the_way(const LabelFileKind& kind) const {
    std::string words;
    if (!kind.is_index && !input_.annotations.empty()) words += ", without --annotations";
    if (kind.format != "csv" && !input_.file_column.empty()) words += ", without --file-column";
    if (kind.format != "csv" && !input_.label_column.empty()) words += ", without --label-column";
    if (input_.voc_zero_based) words += ", without --voc-zero-based";
    return words;
  }

  void report() {
    const auto add = [&](std::vector<std::string>& names, std::string_view why, std::string_view hint, bool is_fault) {
      if (names.empty()) return;
      std::string message = fmt::format("left out {} label files {}, such as {}{}", names.size(), why, names[0], hint);
      dataset_.unused.push_back(
          {std::move(names), std::move(message), is_fault ? fmt::format("is among label files {}", why) : ""});
    };
    add(orphans_, "that have no image", "", true);
    add(misplaced_, "that are not where their images' are looked for", place_wanted(), true);
    add(seconds_, "whose images have others", "", false);

    for (const auto& [title, found] : foreign_) {
      const auto& [kind, files] = found;
      if (reported_.contains(std::string{kind.format})) continue;
      UnusedFiles& unused = dataset_.unused.emplace_back();
      for (const Leftover& leftover : files) unused.names.push_back(leftover.name);
      unused.message = fmt::format("left out {} of {}{} {}\n  {}",
                                   files.size() == 1 ? "1 file" : fmt::format("{} files", files.size()), title,
                                   files.size() == 1 ? ":" : ", such as", files.front().name, hint_for(kind, files));
    }
  }

  [[nodiscard]] std::string place_wanted() const {
    if (wanting_ == nullptr || wanting_->object_file() == nullptr) return "";
    return fmt::format("\n  that of {} belongs at {}", wanting_->name, wanting_->object_file()->name);
  }

  Dataset& dataset_;
  const Input& input_;
  const ReadRequest& request_;
  const std::set<std::string>& reported_;
  std::string root_;
  UsedFiles used_;
  Listing own_listing_;
  const Listing* listing_ = nullptr;

  std::map<std::string, LeftoverGroup> groups_;
  std::unordered_map<std::string, const Sample*> samples_;  // By stem; one without labels, if there is one.
  std::unordered_set<std::string> left_out_;                // The stems of images that are no sample.

  std::vector<std::string> orphans_, misplaced_, seconds_;
  const Sample* wanting_ = nullptr;  // The image of the first that is misplaced.
  std::map<std::string_view, std::pair<LabelFileKind, std::vector<Leftover>>> foreign_;
};

}  // namespace

void find_unused_files(Dataset& dataset, const ReadRequest& request, const std::set<std::string>& reported) {
  if (!dataset.samples.empty() && (is_folder(request.input.path) || is_yolo_index(request.input.path)))
    FileAudit{dataset, request, reported}.run();
}

bool finds_labels(const Input& input, const ReadRequest& request) {
  const std::optional<Dataset> dataset = try_to_open(input, request);
  return dataset && has_any_labels(*dataset);
}

}  // namespace augmill
