#include "dataset/layout/image_lists.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/folders/folders.hpp"
#include "dataset/indexes.hpp"
#include "dataset/json_view.hpp"
#include "dataset/layout/file_kinds.hpp"
#include "dataset/layout/pattern.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

struct ListedImage {
  File image;
  std::string_view name, rest;  // The line, in two parts.
};

struct ParsedList {
  std::vector<ListedImage> entries;
  std::vector<std::string_view> unknown;
  bool names_folders = false;  // Its lines name videos or patients, each a folder of images.
  bool has_coordinates = false;

  [[nodiscard]] bool names_images() const { return !entries.empty() && entries.size() >= unknown.size(); }
};

bool is_number(std::string_view word) { return parse_number(word).has_value(); }

// The split of each line, if every line ends in one. CelebA's list of partitions numbers them.
std::vector<Split> splits_in_column(const ParsedList& parsed, File list) {
  const bool is_numbered = has_word(file_stem(list.name()), "partition");
  std::vector<Split> splits;
  for (const ListedImage& entry : parsed.entries) {
    const std::string_view cell = trimmed(entry.rest.substr(entry.rest.find(',') + 1));
    const auto split = !is_numbered || !is_number(cell) ? split_named(cell)
                       : cell == "0"                    ? Split::train
                       : cell == "1"                    ? Split::val
                                                        : Split::test;
    if (!split) return {};
    splits.push_back(*split);
  }
  if (is_numbered && std::ranges::count(splits, Split::test) == 0) return {};  // Of 0 and 1, either may be train.
  return splits;
}

class ListReader {
 public:
  explicit ListReader(Reading& reading) : reading_(reading), dataset_(reading.dataset) {}

  void read() && {
    for (const File file : reading_.files.all())
      if (const Role role = reading_.claims.role(file);
          role == Role::list || (role == Role::unclaimed && may_be_list(file)))
        read_list(file);
      else if (role == Role::unclaimed && has_extension(file.name(), ".json") && names_splits(file.name()) &&
               is_under(file.name(), "") && !reading_.states_splits)
        read_json_lists(file);
    if (samples_.empty()) return;
    refuse_folds();
    const auto is_unlisted = [&](const Sample& sample) {
      return sample.split == Split::train && !trained_.contains(sample.image.id());
    };
    if (std::ranges::any_of(dataset_.samples, is_unlisted))
      for (const File list : without_images_)
        reading_.refuse_files(
            {&list, 1},
            {.message = "the file lists the images of a split, but none of its lines names an image in INPUT",
             .hint = "Rename the images to match the list, or leave the list out with --ignore."});
    if (trained_.empty()) return;
    const std::vector<File> unlisted = reading_.remove_samples(is_unlisted);
    reading_.note_left_out(unlisted, "image", "not listed in any split");
    if (!unlisted.empty()) dataset_.left_out["unlisted"] += std::ssize(unlisted);
  }

 private:
  [[nodiscard]] std::optional<Split> split_of(File list) const {
    if (const auto stated = reading_.split_lists.find(list.id()); stated != reading_.split_lists.end())
      return stated->second;
    return split_in_words(file_stem(list.name()));
  }

  [[nodiscard]] bool may_be_list(File file) const {
    const std::string& name = file.name();
    if (!is_listed(to_lower(extension_of(name)), ".txt .lst .list .csv") || is_harmless_by_name(name)) return false;
    if (!reading_.images.find(file_stem(name)).empty() && !split_named(file_stem(name))) return false;
    if (reading_.split_lists.contains(file.id()) || with_folder(name, "ImageSets", "")) return true;
    // A data.yaml names its own lists.
    return is_under(name, "") && !reading_.lists_images &&
           (split_of(file) || names_splits(name) ||
            has_word(file_stem(name), "list images files all labels categories default"));
  }

  // A name may hold spaces, so the whole line is tried first, and then the line without its last few fields.
  std::optional<ListedImage> find(std::string_view line, File list, std::optional<Split> split) const {
    const std::string folder = folder_prefix(list.name());
    for (std::string_view name = line; !name.empty();) {
      for (const std::string_view spelling : {name, trimmed(name)}) {
        const ImageIndex::Found found = reading_.images.find(spelling, folder);
        if (found.empty()) continue;
        if (const auto chosen = reading_.images.choose(found, list.name(), split))
          return ListedImage{reading_.images.images()[*chosen], spelling, {spelling.end(), line.end()}};
        if (!split) return std::nullopt;
        throw InputError{Diagnostic{
            .file = list.name(),
            .message = fmt::format("{} could be {} or {}", spelling, reading_.images.images()[found[0]].name(),
                                   reading_.images.images()[found[1]].name()),
            .hint = "Write the image's path relative to INPUT."}};
      }
      const std::size_t cut = name.size() > 512 ? name.find_first_of(" \t,") : name.find_last_of(" \t,");
      name = name.substr(0, cut == std::string_view::npos ? 0 : cut);
    }
    return std::nullopt;
  }

  const std::unordered_multimap<std::string_view, File>& folders() {
    if (folders_.empty())
      for (const File image : reading_.images.images()) folders_.emplace(base_name(folder_of(image.name())), image);
    return folders_;
  }

  [[nodiscard]] ParsedList parse(std::string_view text, File list, std::optional<Split> split) {
    ParsedList parsed;
    while (!text.empty()) {
      const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      if (trimmed(line).empty() || (line.starts_with('#') && reading_.images.find(line).empty())) continue;
      // Of a line with two images, the second is the mask of the first.
      const std::vector<std::string_view> words = split_words(line);
      const bool has_mask =
          words.size() == 2 && std::ranges::all_of(words, is_image_name) && find(words[0], list, split);
      if (const auto entry = find(has_mask ? words[0] : line, list, split)) {
        std::string rest{entry->rest};
        std::ranges::replace(rest, ',', ' ');
        parsed.has_coordinates |= std::ranges::count_if(split_words(rest), is_number) > 1;
        parsed.entries.push_back(*entry);
      } else if (const auto [first, end] = folders().equal_range(base_name(trimmed(line))); first != end && split) {
        for (auto inside = first; inside != end; ++inside) parsed.entries.push_back({inside->second});
        parsed.names_folders = true;
      } else if (reading_.left_out.find(words[0]).empty()) {
        parsed.unknown.push_back(words[0]);
      }
    }
    return parsed;
  }

  void read_list(File file) {
    const std::optional<Split> split = split_of(file);
    const std::string text = file.text();
    const ParsedList parsed = parse(text, file, split);
    const bool is_image_set = with_folder(file.name(), "ImageSets", "").has_value();
    const bool is_only_split = split_named(file_stem(file.name())) || reading_.split_lists.contains(file.id());
    const std::vector<Split> stated = splits_in_column(parsed, file);
    const bool has_column = !parsed.entries.empty() && !trimmed(parsed.entries.back().rest).empty();
    const bool hides_splits = names_splits(file.name()) && !is_image_set && stated.empty() && (has_column || !split);
    if ((parsed.has_coordinates && reading_.claims.role(file) != Role::list) || hides_splits) return;
    if (!is_image_set && !is_only_split && !parsed.names_images()) return;
    if (parsed.entries.empty() && !parsed.unknown.empty() && is_only_split) without_images_.push_back(file);

    ImageList list = claim(file);
    // Shards join lists by sorting their lines, which would move a header.
    const bool has_header =
        has_extension(file.name(), ".csv") && !parsed.unknown.empty() && text.starts_with(parsed.unknown[0]);
    if (has_header) list.path.replace(list.path.size() - 3, 3, "txt");
    for (std::size_t at = 0; at < parsed.entries.size(); ++at)
      add(parsed.entries[at], stated.empty() ? split : stated[at], is_image_set || !stated.empty(), list);
    if (parsed.unknown.size() > (has_header ? 1 : 0)) warn_of_unknown(parsed, file);
    keep(std::move(list), parsed, text);
  }

  // As in {"train": ["a", "b"], "val": ["c"]}. OUTPUT gets a text file for each split.
  void read_json_lists(File file) try {
    if (!trimmed(file.text_head()).starts_with('{')) return;
    const std::string document = file.text();
    std::map<std::string_view, std::string> texts;
    for (const auto& [key, names] : JsonView::parse(document).members())
      if (split_named(key))
        for (const JsonView& name : names.elements()) (texts[key] += name.string()) += '\n';
    if (texts.size() < 2) return;
    std::map<std::string_view, ParsedList> lists;
    for (const auto& [key, text] : texts) {
      lists[key] = parse(text, file, split_named(key));
      if (!lists[key].names_images()) return;
    }
    for (const auto& [key, parsed] : lists) {
      ImageList list = claim(file);
      list.path = fmt::format("{}{}.txt", folder_prefix(list.path), key);
      for (const ListedImage& entry : parsed.entries) add(entry, split_named(key), true, list);
      if (!parsed.unknown.empty()) warn_of_unknown(parsed, file);
      keep(std::move(list), parsed, texts[key]);
    }
  } catch (const InputError& error) {
    Diagnostic reason = error.diagnostic();
    reason.file = file.name();
    throw InputError{std::move(reason)};
  }

  ImageList claim(File file) {
    if (samples_.empty())
      for (Sample& sample : dataset_.samples) samples_.emplace(sample.image.id(), &sample);
    reading_.claims.claim(lists_.emplace_back(file), Role::list);
    return {.path = std::string{without_parent_steps(file.name())}};
  }

  void warn_of_unknown(const ParsedList& parsed, File file) {
    dataset_.warnings.push_back(fmt::format("left out {} of {} that name no image, such as {}",
                                            count_of(parsed.unknown.size(), "line"), file.name(),
                                            parsed.unknown.back()));
  }

  // The folders keep their names in OUTPUT, so a list of folders stays as it is.
  void keep(ImageList list, const ParsedList& parsed, const std::string& text) {
    if (parsed.names_folders)
      dataset_.carried[list.path] = text;
    else
      dataset_.lists.push_back(std::move(list));
  }

  void add(const ListedImage& entry, std::optional<Split> split, bool has_no_classes, ImageList& list) {
    const auto found = samples_.find(entry.image.id());
    if (found == samples_.end()) return;
    Sample& sample = *found->second;
    const std::string path = with_slashes(entry.name);
    const bool is_foreign = path.starts_with('/') || path.find(':') == 1;
    list.lines.emplace(entry.image.id(), ImageList::Line{is_foreign ? std::nullopt : std::optional{folder_prefix(path)},
                                                         is_image_name(path), std::string{entry.rest}});
    reading_.states_splits |= split.has_value();
    if (split == Split::train) trained_.emplace(entry.image.id(), list.path);
    if (split && sample.split == Split::train) sample.split = *split;
    const std::vector<std::string_view> words = split_words(entry.rest);
    if (words.empty() || has_no_classes || words[0].starts_with(',')) return;
    // A name may have several words, as "Cessna 172" has. Several numbers are further columns.
    const bool has_columns = is_number(words[0]) || std::ranges::count_if(words, is_number) > 1;
    add_listed_class(reading_, sample, has_columns ? words[0] : trimmed(entry.rest), list.path);
  }

  // VOC's sets for detection and for segmentation differ a little, and the held-out one counts. Folds differ wholly.
  void refuse_folds() {
    const auto is_held_out = [&](const auto& entry) { return samples_.at(entry.first)->split != Split::train; };
    if (trained_.empty() || !std::ranges::all_of(trained_, is_held_out)) return;
    const auto& [image, list] = *std::ranges::min_element(trained_);
    reading_.refuse({.file = list,
                     .message = fmt::format(
                         "every image in this list, such as {}, is also held out by another list or by its folder",
                         samples_.at(image)->name),
                     .hint = "Keep one list for each split, and leave the others out with --ignore."});
    // The printed command keeps the fold of train1.txt and val1.txt.
    const auto fold_of = [](std::string name) {
      std::erase_if(name, [](char letter) { return letter < '0' || letter > '9'; });
      return name;
    };
    for (const File other : lists_)
      if (fold_of(other.name()) != fold_of(list)) reading_.retry.ignore.push_back(escape_pattern(other.name()));
  }

  Reading& reading_;
  Dataset& dataset_;
  std::unordered_map<FileId, Sample*> samples_;
  std::unordered_map<FileId, std::string> trained_;          // With the first list that says so.
  std::unordered_multimap<std::string_view, File> folders_;  // The images, by the name of their own folder.
  std::vector<File> lists_, without_images_;
};

}  // namespace

void read_image_lists(Reading& reading) {
  if (!reading.dataset.samples.empty()) ListReader{reading}.read();
}

void write_image_list(const ImageList& list, const std::string& path, const CompletedOutputs& outputs,
                      const WriteFile& write) {
  std::vector<std::string> lines;
  outputs.for_each([&](const OutputImage& image) {
    if (list.split.value_or(image.sample.split) != image.sample.split) return;
    for (auto [entry, end] = list.lines.equal_range(image.sample.image.id()); entry != end; ++entry) {
      const ImageList::Line& line = entry->second;
      const std::string name = line.folder ? *line.folder + std::string{base_name(image.path)} : "./" + image.path;
      lines.push_back(fmt::format("{}{}", line.has_extension ? name : without_extension(name), line.rest));
    }
  });
  write_list(write, path, std::move(lines));
}

}  // namespace augmill
