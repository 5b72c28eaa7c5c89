#include "dataset/layout/infer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>

#include "dataset/layout/splits.hpp"
#include "dataset/names.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

using Folders = std::vector<std::string_view>;

Folders folders_in(std::string_view name) {
  Folders folders;
  for (std::size_t end = 0; (end = name.find('/')) != std::string_view::npos; name.remove_prefix(end + 1))
    folders.push_back(name.substr(0, end));
  return folders;
}

// What stands before and after the id in a file's stem.
std::pair<std::string_view, std::string_view> affixes_of(File file, std::string_view id) {
  const std::string_view stem = file_stem(file.name());
  return {{stem.begin(), id.begin()}, {id.end(), stem.end()}};
}

template <class Visit>
void for_each_id(std::string_view stem, const Visit& visit) {
  constexpr std::size_t most_dropped = 4;
  std::array<std::string_view, 128> words;
  std::size_t count = 0;
  for (auto word = next_word(stem, 0); !word.empty() && count < words.size();
       word = next_word(stem, word.end() - stem.begin()))
    words[count++] = word;
  visit(stem);
  for (std::size_t front = 0; front < most_dropped; ++front)
    for (std::size_t back = front == 0 ? 1 : 0; front + back <= most_dropped && front + back < count; ++back)
      visit(std::string_view{front == 0 ? stem.begin() : words[front].begin(),
                             back == 0 ? stem.end() : words[count - 1 - back].end()});
}

std::uint64_t hash_in_any_case(std::string_view text) {
  std::uint64_t hash = 0;
  for (const unsigned char letter : text) hash = (hash + (letter | 0x20U)) * 0x9e3779b97f4a7c15;
  return hash;
}

std::string letters_of(std::pair<std::string_view, std::string_view> affixes) {
  std::string letters;
  for (const std::string_view affix : {affixes.first, affixes.second})
    for (const unsigned char letter : affix)
      if (letter >= 'A' && letter != '_') letters += static_cast<char>(letter | 0x20U);
  return letters;
}

// A number is what tells two images apart, so IMG_1 and IMG_2_dog do not share the id IMG.
bool is_plausible(const NameMatch& match) {
  const bool are_numbered = has_digit(file_stem(match.image.name())) && has_digit(file_stem(match.file.name()));
  if (match.image == match.file || (are_numbered && !has_digit(match.image_id))) return false;
  const auto ours = affixes_of(match.image, match.image_id), theirs = affixes_of(match.file, match.file_id);
  const auto is_bare = [](const auto& affixes) { return affixes.first.empty() && affixes.second.empty(); };
  const bool is_beside = folder_of(match.image.name()) == folder_of(match.file.name());
  const bool differs_in_kind = to_lower(extension_of(match.image.name())) != to_lower(extension_of(match.file.name()));
  if (letters_of(ours) == letters_of(theirs) &&
      !(is_beside ? is_bare(ours) && is_bare(theirs) && differs_in_kind : is_bare(ours) || is_bare(theirs)))
    return false;
  return to_lower(match.image_id) == to_lower(match.file_id) &&
         !are_in_different_splits(match.image.name(), match.file.name());
}

// Runs of neighbours, since the kinds may alternate in one folder, and the first files of the folders.
std::vector<File> choose_probes(std::span<const File> files) {
  std::vector<std::size_t> starts = spread_positions(files.size(), 12), kinds;
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (std::size_t at = 0; at < files.size(); ++at)
    if (seen.emplace(folder_of(files[at].name()), extension_of(files[at].name())).second) kinds.push_back(at);
  for (const std::size_t kind : spread_positions(kinds.size(), 24)) starts.push_back(kinds[kind]);

  std::set<std::size_t> positions;
  for (const std::size_t start : starts)
    for (std::size_t at = start; at < std::min(start + 4, files.size()); ++at) positions.insert(at);
  std::vector<File> probes;
  probes.reserve(positions.size());
  for (const std::size_t at : positions) probes.push_back(files[at]);
  return probes;
}

using IdHolders = std::unordered_map<std::uint64_t, std::vector<std::pair<File, std::string_view>>>;
constexpr std::size_t most_holders = 2048;  // A word that more images have, such as IMG, is no id.

// The images that share the longest id with a file; of many, those whose folders are most like its own.
std::vector<NameMatch> best_matches(File file, const IdHolders& holders) {
  constexpr std::size_t most_matches = 4, most_failures = 64;
  std::vector<std::string_view> ids = ids_in(file_stem(file.name()));
  std::ranges::stable_sort(ids, std::greater{}, &std::string_view::size);

  const Folders own = folders_in(file.name());
  std::multimap<std::ptrdiff_t, NameMatch> ranked;
  for (const std::string_view id : ids) {
    if (!ranked.empty() && id.size() < ranked.begin()->second.file_id.size()) break;
    const auto& images = holders.at(hash_in_any_case(id));
    std::size_t failures = 0;
    for (const auto& [image, image_id] : images) {
      if (images.size() > most_holders || failures > most_failures + 2 * ranked.size()) break;
      if (const NameMatch match{image, file, image_id, id}; is_plausible(match)) {
        const auto is_shared = [&](std::string_view folder) { return std::ranges::count(own, folder) > 0; };
        const auto dropped = std::ssize(file_stem(image.name())) - std::ssize(id);
        ranked.emplace(dropped - 256 * std::ranges::count_if(folders_in(image.name()), is_shared), match);
      } else if (!are_in_different_splits(image.name(), file.name())) {
        ++failures;
      }
    }
  }
  std::vector<NameMatch> matches;
  for (const auto& [rank, match] : ranked)
    if (matches.size() < most_matches) matches.push_back(match);
  return matches;
}

// With a folder for each sample, the names say only what a file is: s1/image.png and s1/mask.png, s2/image.png, ...
std::vector<NameMatch> matches_by_folder(std::span<const File> images, std::span<const File> probes) {
  constexpr std::ptrdiff_t most_in_folder = 16;
  std::vector<NameMatch> matches;
  for (const File probe : probes) {
    const std::string folder = folder_prefix(probe.name());
    const auto first = std::ranges::lower_bound(images, folder, {}, &File::name);
    const auto end =
        std::partition_point(first, images.end(), [&](File one) { return one.name().starts_with(folder); });
    if (folder.empty() || end - first > most_in_folder) continue;
    for (const File image : std::span{first, end})
      if (folder_of(image.name()) == folder_of(probe.name()) &&
          letters_of({file_stem(image.name()), ""}) != letters_of({file_stem(probe.name()), ""}))
        matches.push_back({image, probe});
  }
  std::map<std::pair<std::string_view, std::string_view>, int> folders;
  const auto names_of = [](const NameMatch& match) {
    return std::pair{base_name(match.image.name()), base_name(match.file.name())};
  };
  for (const NameMatch& match : matches) ++folders[names_of(match)];
  std::erase_if(matches, [&](const NameMatch& match) { return folders.at(names_of(match)) < 2; });
  return matches;
}

std::string name_pattern(File file, std::string_view id, bool keeps_extension, bool frees_suffix = false) {
  const auto [prefix, suffix] = affixes_of(file, id);
  return fmt::format(
      "{}{{id}}{}{}", escape_pattern(prefix),
      frees_suffix && has_digit(suffix) ? escape_pattern(suffix.substr(0, 1)) + '*' : escape_pattern(suffix),
      keeps_extension ? escape_pattern(extension_of(file.name())) : ".*");
}

// One name is the id alone, and the other, in another folder, adds numbers to it: clear/7.png and hazy/7_1_0.85.png.
bool has_own_suffix(const NameMatch& match) {
  const auto ours = affixes_of(match.image, match.image_id), theirs = affixes_of(match.file, match.file_id);
  const std::string suffix = fmt::format("{}{}", ours.second, theirs.second);
  return folder_of(match.image.name()) != folder_of(match.file.name()) && ours.first.empty() && theirs.first.empty() &&
         ours.second.empty() != theirs.second.empty() && suffix.find_first_of("_- ") == 0 &&
         name_words(suffix).size() > 1 && has_digit(suffix);
}

// Returns "{split}_images" for "train_images".
std::string with_split_field(std::string_view folder) {
  for (auto word = next_word(folder, 0); !word.empty(); word = next_word(folder, word.end() - folder.begin()))
    if (split_named(word))
      return fmt::format("{}{{split}}{}", escape_pattern({folder.begin(), word.begin()}),
                         escape_pattern({word.end(), folder.end()}));
  return escape_pattern(folder);
}

std::string folder_pattern(std::span<const std::string_view> folders, bool frees_split) {
  std::string pattern;
  for (const std::string_view folder : folders)
    (pattern += frees_split ? with_split_field(folder) : escape_pattern(folder)) += '/';
  return pattern;
}

}  // namespace

Layout NameMatch::layout() const {
  if (image_id.empty())
    return {Pattern{"{top}/{id}/" + escape_pattern(base_name(image.name()))},
            Pattern{"{top}/{id}/" + escape_pattern(base_name(file.name()))}};
  const std::size_t shared = shared_folders_size(image.name(), file.name());
  Folders ours = folders_in(std::string_view{image.name()}.substr(shared));
  Folders theirs = folders_in(std::string_view{file.name()}.substr(shared));
  const bool is_beside = ours.empty() && theirs.empty();
  bool has_sub = false;
  for (; !ours.empty() && !theirs.empty() && case_fold(ours.back()) == case_fold(theirs.back()); has_sub = true) {
    ours.pop_back();
    theirs.pop_back();
  }

  // {top} and {sub} can both be free only where a literal folder stands between them.
  const bool is_anchored =
      !ours.empty() && !theirs.empty() && !ours[0].starts_with("..") && !theirs[0].starts_with("..");
  const bool frees_top = is_anchored || (!has_sub && shared > 0);
  const std::string top = frees_top ? "{top}/" : escape_pattern(image.name().substr(0, shared));
  const std::string_view sub = is_anchored || !frees_top ? "{sub}/" : "";
  const auto names_split = [](std::string_view folder) { return with_split_field(folder) != escape_pattern(folder); };
  const bool frees_split = std::ranges::any_of(ours, names_split) && std::ranges::any_of(theirs, names_split);
  const bool has_one_stem = is_beside && file_stem(image.name()).size() == file_stem(file.name()).size() &&
                            affixes_of(image, image_id) == affixes_of(file, file_id);
  const auto pattern = [&](const Folders& folders, File one, std::string_view id) {
    return Pattern{fmt::format("{}{}{}{}", top, folder_pattern(folders, frees_split), sub,
                               name_pattern(one, id, has_one_stem || !is_image_name(one.name()), suffix_varies))};
  };
  return {pattern(ours, image, image_id), pattern(theirs, file, file_id)};
}

std::vector<NameMatch> find_name_matches(std::span<const File> images, std::span<const File> files) {
  const std::vector<File> probes = choose_probes(files);
  if (probes.empty()) return {};
  IdHolders holders;
  for (const File probe : probes)
    for_each_id(file_stem(probe.name()), [&](std::string_view id) { holders[hash_in_any_case(id)]; });
  for (const File image : images)
    for_each_id(file_stem(image.name()), [&](std::string_view id) {
      const auto found = holders.find(hash_in_any_case(id));
      if (found != holders.end() && found->second.size() <= most_holders) found->second.emplace_back(image, id);
    });

  std::map<std::pair<std::string, std::string>, std::vector<NameMatch>> by_layout;
  const auto add = [&](const NameMatch& match) {
    const Layout layout = match.layout();
    by_layout[std::minmax(layout.images.text(), layout.files.text())].push_back(match);
  };
  for (const File probe : probes) std::ranges::for_each(best_matches(probe, holders), add);
  std::vector<NameMatch> unique;
  for (const auto& [patterns, matches] : by_layout)
    if (matches.size() <= 2 && has_own_suffix(matches[0])) unique.push_back(matches[0]);
  constexpr std::size_t least_variations = 3;
  for (NameMatch& match : unique) match.suffix_varies = true;
  if (unique.size() >= least_variations) std::ranges::for_each(unique, add);
  std::ranges::for_each(matches_by_folder(images, probes), add);

  // Of equally frequent ones, labels are likelier to be train's than those of a split that is held out.
  std::multimap<std::pair<std::ptrdiff_t, Split>, NameMatch> ranked;
  for (const auto& [patterns, matches] : by_layout)
    ranked.emplace(
        std::pair{-std::ssize(matches), split_of_folders(folder_of(matches[0].image.name())).value_or(Split::train)},
        matches[0]);
  constexpr std::size_t most_examples = 16;
  std::vector<NameMatch> examples;
  for (const auto& [rank, match] : ranked)
    if (examples.size() < most_examples) examples.push_back(match);
  return examples;
}

Pairing pair_like(const NameMatch& example, std::span<const File> images, std::span<const File> files) {
  Pairing close = pair_files(example.layout(), images, files);
  const std::string& name = example.file.name();
  const std::size_t own_folder = name.find('/', shared_folders_size(example.image.name(), name));
  if (own_folder == std::string::npos || example.suffix_varies) return close;
  const Layout by_id{Pattern{"**/" + name_pattern(example.image, example.image_id, false)},
                     Pattern{fmt::format("{}/**/{}", escape_pattern(name.substr(0, own_folder)),
                                         name_pattern(example.file, example.file_id, !is_image_name(name)))}};
  Pairing loose = pair_files(by_id, images, files);
  const std::size_t covered = loose.image_ids().size();
  return covered > close.image_ids().size() && covered == loose.pairs.size() && !loose.is_ambiguous() ? loose : close;
}

std::vector<std::string_view> ids_in(std::string_view stem) {
  std::vector<std::string_view> ids;
  for_each_id(stem, [&](std::string_view id) { ids.push_back(id); });
  return ids;
}

std::vector<std::size_t> spread_positions(std::size_t size, std::size_t count) {
  std::vector<std::size_t> positions(std::min(size, count));
  for (std::size_t index = 0; index < positions.size(); ++index) positions[index] = index * size / positions.size();
  return positions;
}

}  // namespace augmill
