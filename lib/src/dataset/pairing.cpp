#include "dataset/pairing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "augmill/error.hpp"
#include "dataset/names.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// Finds paths whatever their case and Unicode form. It lists each folder once.
class LooseFinder {
 public:
  std::vector<std::string> find(std::string_view path) {
    const std::string key = folded(last_part(path));
    std::vector<std::string> found;
    for (const std::string& folder : folders_like(folder_prefix(path)))
      for (auto [entry, end] = entries_of(folder).equal_range(key); entry != end; ++entry)
        found.push_back(folder + entry->second);
    std::ranges::sort(found);
    return found;
  }

 private:
  using Entries = std::unordered_multimap<std::string, std::string>;  // By folded name.

  // Folders are empty, or end in "/".
  const std::vector<std::string>& folders_like(const std::string& folder) {
    if (const auto known = folders_.find(folder); known != folders_.end()) return known->second;
    std::vector<std::string> found{folder};
    if (folder.size() > 1 && !is_folder(folder)) {
      found = find(std::string_view{folder}.substr(0, folder.size() - 1));
      for (std::string& path : found) path += '/';
    }
    return folders_[folder] = std::move(found);
  }

  const Entries& entries_of(const std::string& folder) {
    const auto [known, is_new] = entries_.try_emplace(folder);
    std::error_code error;
    if (is_new)
      for (std::filesystem::directory_iterator entry{folder + '.', error}, end; !error && entry != end;
           entry.increment(error))
        known->second.emplace(folded(entry->path().filename().native()), entry->path().filename());
    return known->second;
  }

  std::map<std::string, std::vector<std::string>> folders_;
  std::map<std::string, Entries> entries_;
};

// As many parts of the end of `path` as `like` has.
std::string tail_like(std::string_view path, std::string_view like) {
  std::size_t start = path.size();
  for (auto parts = 1 + std::ranges::count(like, '/'); parts > 0 && start != std::string_view::npos && start > 0;
       --parts)
    start = path.rfind('/', start - 1);
  return std::string{path.substr(start + 1)};
}

void pair_loosely(std::span<const Sample> samples, const CandidatesOf& candidates_of, std::span<PairedFile> paired) {
  std::unordered_set<std::string> taken;
  for (const PairedFile& pair : paired) taken.insert(pair.file);
  LooseFinder finder;
  std::unordered_map<std::string, std::string_view> owners;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    const Sample& sample = samples[index];
    if (!paired[index].file.empty()) continue;
    for (const PairedFile& candidate : candidates_of(sample)) {
      std::vector<std::string> found = finder.find(candidate.file);
      std::erase_if(found, [&](const std::string& file) { return taken.contains(file) || file == sample.file; });
      if (found.empty()) continue;
      if (found.size() > 1)
        throw AmbiguousPairing{fmt::format("{}: could be paired with {}\n  rename the right one to {}", sample.name,
                                           fmt::join(found, " or "), candidate.name)};
      if (const auto [owner, is_new] = owners.emplace(found.front(), sample.name); !is_new)
        throw AmbiguousPairing{fmt::format("{}: could be paired with {} or {}\n  spell its name as its image's is",
                                           found.front(), owner->second, sample.name)};
      paired[index] = {found.front(), tail_like(found.front(), candidate.name)};
      break;
    }
  }
}

}  // namespace

std::vector<PairedFile> pair_files(std::span<const Sample> samples, const CandidatesOf& candidates_of) {
  std::vector<PairedFile> paired;
  paired.reserve(samples.size());
  bool all_found = true;
  for (const Sample& sample : samples) {
    std::vector<PairedFile> candidates = candidates_of(sample);
    const auto found = std::ranges::find_if(candidates, is_there, &PairedFile::file);
    all_found &= found != candidates.end();
    if (found != candidates.end())
      paired.push_back(std::move(*found));
    else
      paired.push_back({.name = candidates.empty() ? "" : std::move(candidates.front().name)});
  }
  if (!all_found) pair_loosely(samples, candidates_of, paired);
  return paired;
}

}  // namespace augmill
