#include "pipeline/related_images.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>

#include "augmill/error.hpp"
#include "dataset/join/part.hpp"
#include "dataset/json_view.hpp"
#include "dataset/webdataset/tar_names.hpp"
#include "util/paths.hpp"

namespace augmill {
namespace {

class SourceJoiner {
 public:
  SourceJoiner(const Dataset& dataset, DisjointSets& sets) : dataset_(dataset), sets_(sets) {}

  void join_by_names(bool trusts_names) {
    for (std::size_t index = 0; index < dataset_.samples.size(); ++index) {
      const std::string& name = dataset_.samples[index].name;
      // Roboflow names its copies SOURCE.rf.HASH.jpg, in whichever folder.
      const std::string_view file = base_name(name);
      if (const std::size_t mark = file.rfind(".rf."); mark != std::string_view::npos && mark > 0)
        add(index,
            fmt::format("roboflow {} {}", trusts_names ? 0 : dataset_.samples[index].part, file.substr(0, mark)));
      add(index, "name " + stem_without(name, copy_suffix_));
    }
  }

  // One input may hold the originals of what an earlier run wrote into another.
  void join_by_hashes(std::span<const SampleFacts> facts) {
    for (std::size_t index = 0; index < facts.size(); ++index)
      if (const auto& hash = facts[index].hash)
        if (const auto copy = by_source_.find(fmt::format("hash {:016x}", *hash)); copy != by_source_.end())
          sets_.join(index, copy->second);
  }

  void join_by_manifest(File manifest, std::uint32_t part = 0) {
    if (by_file_.empty())
      for (std::size_t index = 0; index < dataset_.samples.size(); ++index)
        by_file_[dataset_.samples[index].part].emplace(in_any_tar(dataset_.samples[index].image.name()), index);
    const std::string text = manifest.text();
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      end = std::min(text.find('\n', start), text.size());
      try {
        add_record(part, folder_of(manifest.name()),
                   JsonView::parse(std::string_view{text}.substr(start, end - start)).members());
      } catch (const InputError&) {
        continue;  // A run that was killed leaves its last line unfinished.
      }
    }
  }

 private:
  static std::string stem_without(std::string_view name, const RE2& suffix) {
    std::string stem{name.substr(0, name.size() - extension_of(name).size())};
    if (stem.find("_aug") != std::string::npos || stem.find("_y") != std::string::npos) RE2::Replace(&stem, suffix, "");
    return stem;
  }

  void add(std::size_t index, std::string source) {
    sets_.join(index, by_source_.try_emplace(std::move(source), index).first->second);
  }

  void add_record(std::uint32_t part, std::string_view folder, const JsonMembers& record) {
    const auto sample = by_file_[part].find(
        in_any_tar(fmt::format("{}{}{}", folder, folder.empty() ? "" : "/", member(record, "output").string())));
    if (sample == by_file_[part].end()) return;
    // The input may itself be a copy or a tile, of a run before.
    const auto add_input = [&](JsonView name, JsonView hash) {
      if (name.is_string())
        add(sample->second, fmt::format("input {} {}\n{}", part, folder, stem_without(name.string(), output_suffix_)));
      if (hash.is_string()) add(sample->second, "hash " + hash.string());
    };
    add_input(member(record, "input"), member(record, "input_hash"));
    for (const JsonView& partner : member(record, "sources").elements())
      add_input(member(partner.members(), "input"), member(partner.members(), "hash"));
  }

  const Dataset& dataset_;
  DisjointSets& sets_;
  RE2 copy_suffix_{R"((_aug\d+)+$)", RE2::Latin1}, output_suffix_{R"((_aug\d+|_x\d+_y\d+)+$)", RE2::Latin1};
  std::unordered_map<std::string, std::size_t> by_source_;
  std::map<std::uint32_t, std::unordered_map<std::string, std::size_t>> by_file_;  // By part.
};

}  // namespace

void join_equal_files(std::span<const SampleFacts> facts, DisjointSets& sets) {
  std::unordered_map<std::uint64_t, std::size_t> by_hash;
  for (std::size_t index = 0; index < facts.size(); ++index)
    if (const auto& hash = facts[index].hash) sets.join(index, by_hash.try_emplace(*hash, index).first->second);
}

void join_same_sources(const Dataset& dataset, std::span<const SampleFacts> facts, DisjointSets& sets,
                       bool trusts_names) {
  SourceJoiner joiner{dataset, sets};
  joiner.join_by_names(trusts_names);
  for (const File manifest : dataset.manifests) joiner.join_by_manifest(manifest);
  for (std::uint32_t part = 0; part < dataset.parts.size(); ++part)
    for (const File manifest : dataset.parts[part]->dataset.manifests) joiner.join_by_manifest(manifest, part);
  if (!dataset.parts.empty()) joiner.join_by_hashes(facts);
}

void join_frames_of_videos(const Dataset& dataset, DisjointSets& sets) {
  constexpr std::size_t least_videos = 3;
  const RE2 frame{R"((?i)([^/]+?)[-_. ]*(?:frame|mp4|mov|avi)[-_. ]*\d+[^/]*$)", RE2::Latin1};
  std::map<std::string_view, std::map<std::string, std::vector<std::size_t>>> folders;
  for (std::size_t index = 0; const Sample& sample : dataset.samples) {
    if (std::string video; RE2::PartialMatch(std::string{base_name(sample.name)}, frame, &video))
      folders[folder_of(sample.name)][video].push_back(index);
    ++index;
  }
  for (const auto& [folder, videos] : folders)
    for (const auto& [video, frames] : videos)
      if (videos.size() >= least_videos)
        for (const std::size_t index : frames) sets.join(index, frames.front());
}

std::vector<NearDuplicate> join_near_duplicates(std::span<const SampleFacts> facts, int jobs, DisjointSets& sets) {
  std::vector<const Thumbnail*> thumbnails;
  thumbnails.reserve(facts.size());
  for (const SampleFacts& one : facts) thumbnails.push_back(&one.thumbnail);
  std::vector<NearDuplicate> pairs = find_near_duplicates(thumbnails, jobs);
  for (const NearDuplicate& pair : pairs) sets.join(pair.one, pair.other);
  return pairs;
}

}  // namespace augmill
