#include "dataset/layout/splits.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "dataset/names.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

constexpr std::string_view image_folder_words = "images image imgs img jpegimages";
// Words that add nothing to the word for a split, as in "val_images" or "obj_train_data".
constexpr std::string_view filler_words =
    "images image imgs img data dataset set split seg obj annot labels masks list";

bool is_digits(std::string_view word) { return word[0] >= '0' && word[0] <= '9'; }

// Some names run the words together: "trainset".
std::optional<Split> split_of_word(std::string_view word) {
  if (const auto split = split_named(word)) return split;
  for (const std::string_view start : {"train", "val", "valid", "test"})
    if (word.starts_with(start) && is_listed(word.substr(start.size()), filler_words)) return split_named(start);
  return std::nullopt;
}

struct Subfolder {
  std::string_view name;
  std::span<Sample> samples;
  std::size_t path_size;  // With the "/" at its end.
  std::optional<Split> split = split_in_words(name);

  [[nodiscard]] bool holds_images_itself() const { return samples[0].name.find('/', path_size) == std::string::npos; }

  // Whether every word but the split's is a number, or passes `is_plain`.
  template <class IsPlain>
  [[nodiscard]] bool has_only(const IsPlain& is_plain) const {
    return std::ranges::all_of(name_words(name), [&](const std::string& word) {
      return split_of_word(word) || is_digits(word) || is_plain(word);
    });
  }
};

class SplitFolders {
 public:
  // `outer` is the split of the folder that the samples share, whose path has `path_size` characters.
  void descend(std::span<Sample> samples, std::size_t path_size, std::optional<Split> outer, bool holds_all) {
    std::vector<Subfolder> folders;
    bool has_loose_images = false;
    for (std::size_t first = 0, end = 0; first < samples.size(); first = std::max(end, first + 1)) {
      const std::string_view name = samples[first].name, path = name.substr(0, name.find('/', path_size) + 1);
      has_loose_images |= path.empty();
      if (path.empty()) continue;
      for (end = first; end < samples.size() && samples[end].name.starts_with(path);) ++end;
      folders.push_back(
          {path.substr(path_size, path.size() - path_size - 1), samples.subspan(first, end - first), path.size()});
    }

    expand_abbreviations(folders);
    const bool is_alone = folders.size() == 1 && !has_loose_images;
    if (is_alone)
      decide_alone(folders[0], outer, holds_all);
    else if (decide_siblings(folders, outer && (outer != Split::train && !holds_all), outer.has_value()))
      note_unsplit(folders, samples[0].name.substr(0, path_size), has_loose_images);

    for (const Subfolder& folder : folders) {
      const bool follows_layout = folder.samples[0].layout_length == path_size || holds_all;
      // As seg_pred/seg_pred/ does.
      const bool repeats =
          outer == Split::test && folder.name == base_name(folder_of(samples[0].name.substr(0, path_size)));
      const bool holds_images =
          is_alone && follows_layout && (is_listed(to_lower(folder.name), image_folder_words) || repeats);
      for (Sample& sample : folder.samples) {
        if (folder.split) sample.split = *folder.split;
        if (folder.split || holds_images) sample.layout_length = folder.path_size;
      }
      descend(folder.samples, folder.path_size, folder.split ? folder.split : outer, holds_all && is_alone);
    }
  }

  std::vector<UnsplitFolder> unsplit;

 private:
  // "tr" and "te" are also languages, so they count only side by side and with no other folder: DUTS-TR and DUTS-TE.
  static void expand_abbreviations(std::span<Subfolder> folders) {
    const auto split_of = [](const Subfolder& folder) {
      return has_word(folder.name, "tr")      ? Split::train
             : has_word(folder.name, "va vl") ? Split::val
             : has_word(folder.name, "te ts") ? Split::test
                                              : folder.split;
    };
    if (folders.size() < 2 || folders.size() > 3 || std::ranges::count(folders, Split::train, split_of) != 1 ||
        std::ranges::count(folders, std::optional<Split>{}, split_of) > 0)
      return;
    for (Subfolder& folder : folders) folder.split = split_of(folder);
  }

  // A folder that holds the whole dataset is its name, as INPUT's own name is: "my_test_data" holds nothing out.
  static void decide_alone(Subfolder& folder, std::optional<Split> outer, bool holds_all) {
    const auto is_filler = [&](const std::string& word) { return !holds_all && is_listed(word, filler_words); };
    const bool repeats = folder.split == outer && !folder.holds_images_itself();  // seg_train/seg_train/forest/
    if (!repeats && (outer || !folder.has_only(is_filler))) folder.split.reset();
  }

  // A word for a split may be a class, or part of one: "train" beside "bus", "test tube", "valid" beside "invalid".
  // Returns whether there is a folder for train, so that a sibling without a split is in doubt.
  static bool decide_siblings(std::span<Subfolder> folders, bool is_held_out, bool is_in_split) {
    std::set<Split> splits;
    std::vector<std::string> plain;
    for (const Subfolder& folder : folders)
      if (folder.split)
        splits.insert(*folder.split);
      else
        plain.push_back(to_lower(folder.name));
    const bool are_splits = splits.size() > 1 && (is_in_split ? plain.empty() : 2 * plain.size() <= folders.size());

    bool has_train = false;
    for (Subfolder& folder : folders) {
      if (are_splits && is_listed(to_lower(folder.name.substr(folder.name.rfind('_') + 1)), "pred predict inference"))
        folder.split = Split::test;
      if (!folder.split) continue;
      const auto is_plain = [&](const std::string& word) {
        return is_listed(word, filler_words) ||
               (plain.size() == 1 && (has_word(plain[0], word) || is_listed(plain[0], filler_words)));
      };
      const auto negates = [&](const std::string& name) { return name.ends_with(to_lower(folder.name)); };
      const bool is_split =
          are_splits || (!is_in_split && (folder.has_only(is_plain) || !folder.holds_images_itself()) &&
                         std::ranges::none_of(plain, negates));
      if (is_held_out || !is_split) folder.split.reset();
      has_train |= folder.split == Split::train;
    }
    return has_train;
  }

  void note_unsplit(std::span<Subfolder> folders, const std::string& path, bool has_loose_images) {
    const bool may_be_classes =
        std::ranges::any_of(folders, [](const Subfolder& folder) { return !folder.split; }) &&
        std::ranges::all_of(folders, [](const Subfolder& folder) {
          return folder.split.value_or(Split::train) == Split::train && folder.holds_images_itself();
        });
    if (has_loose_images) unsplit.push_back({path, true, false});
    for (Subfolder& folder : folders) {
      if (!folder.split) unsplit.push_back({folder.samples[0].name.substr(0, folder.path_size), false, may_be_classes});
      if (may_be_classes) folder.split.reset();
    }
  }
};

// As in one folder of train_001.jpg and val_001.jpg. A few strays have no such word.
void assign_by_file_names(std::span<Sample> samples) {
  std::vector<std::optional<Split>> splits;
  for (std::size_t strays = 0; const Sample& sample : samples)
    if (!splits.emplace_back(split_in_words(file_stem(sample.name))) && 2 * ++strays > samples.size()) return;
  if (std::ranges::count(splits, Split::train) == 0) return;
  for (auto split = splits.begin(); Sample & sample : samples) sample.split = split++->value_or(Split::train);
}

}  // namespace

std::optional<Split> split_named(std::string_view word) {
  const std::string name = to_lower(word);
  if (is_listed(name, "train training trainval trn")) return Split::train;
  if (is_listed(name, "val valid validation dev eval evaluation minival")) return Split::val;
  if (is_listed(name, "test tests testing tst holdout heldout")) return Split::test;
  return std::nullopt;
}

std::optional<Split> split_in_words(std::string_view path) {
  std::optional<Split> named;
  std::string_view before;
  for (const std::vector<std::string> words = name_words(path); const std::string& word : words) {
    auto split = split_of_word(word);
    if (is_listed(std::exchange(before, word), "images labels") && is_listed(word, "tr ts"))  // nnU-Net's imagesTs.
      split = word == "tr" ? Split::train : Split::test;
    // COCO's "test-dev" is test, and "train_val" is train.
    if (split && named && split != named && word != "dev" && (named != Split::train || split != Split::val))
      return std::nullopt;
    if (!named) named = split;
  }
  return named;
}

bool names_splits(std::string_view name) { return has_word(file_stem(name), "split splits partition partitions"); }

std::optional<Split> split_of_folders(std::string_view folders) {
  for (; !folders.empty(); folders = folder_of(folders))
    if (const auto split = split_in_words(base_name(folders))) return split;
  return std::nullopt;
}

bool are_in_different_splits(std::string_view one, std::string_view other) {
  const std::size_t shared = shared_folders_size(one, other);
  const auto first = split_of_folders(folder_of(one.substr(shared)));
  return first && split_of_folders(folder_of(other.substr(shared))).value_or(*first) != first;
}

std::vector<UnsplitFolder> assign_splits(std::span<Sample> samples) {
  SplitFolders folders;
  folders.descend(samples, 0, std::nullopt, true);
  if (std::ranges::all_of(samples, [](const Sample& sample) { return sample.split == Split::train; }))
    assign_by_file_names(samples);
  return std::move(folders.unsplit);
}

}  // namespace augmill
