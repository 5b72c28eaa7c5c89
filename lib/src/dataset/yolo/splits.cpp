// Makes the samples those that a data.yaml names.

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "dataset/layout/splits.hpp"
#include "dataset/names.hpp"
#include "dataset/yolo/source.hpp"
#include "util/paths.hpp"

namespace augmill {
namespace {

class YamlSplits {
 public:
  YamlSplits(Reading& reading, const DataYaml& yaml)
      : reading_(reading), yaml_(yaml), splits_(yaml.splits), found_(std::exchange(reading.dataset.samples, {})) {}

  std::vector<YoloSplit> apply() && {
    adopt_folders();
    std::unordered_set<FileId> in_train;
    for (const FoundSplit& split : splits_) {
      std::vector<Sample> members = members_of(split);
      const auto is_in_train = [&](const Sample& sample) { return in_train.contains(sample.image.id()); };
      // A split that shares files with train moves to a folder of its own, or it would hold the augmented images.
      const std::string prefix =
          std::ranges::any_of(members, is_in_train) ? fmt::format("{}/", name_of(split.split)) : "";
      for (const Sample& sample : members) {
        named_.insert(sample.image.id());
        if (split.split == Split::train) in_train.insert(sample.image.id());
      }
      add(split, std::move(members), prefix);
    }

    std::vector<Sample>& samples = reading_.dataset.samples;
    std::erase_if(found_, [&](const Sample& sample) { return named_.contains(sample.image.id()); });
    report_missing();
    std::ranges::move(found_, std::back_inserter(samples));
    std::ranges::sort(samples, {}, [](const Sample& one) {
      return std::tuple<const std::string&, bool, const std::string&, Split>{one.name, one.split != Split::train,
                                                                             one.output, one.split};
    });
    const std::size_t count = samples.size();
    samples.erase(
        std::ranges::unique(samples, {}, [](const Sample& one) { return std::tie(one.image, one.output); }).begin(),
        samples.end());
    if (samples.size() < count)
      reading_.dataset.warnings.push_back(fmt::format("{}: {} are listed twice, or are in two held-out splits",
                                                      yaml_.file.name(), count_of(count - samples.size(), "image")));
    reading_.lists_images = reading_.states_splits = true;
    return std::move(written_);
  }

 private:
  // From the dataset's root, with a "/" at the end of a folder.
  [[nodiscard]] std::string from_root(const std::string& name) const {
    const Source& source = reading_.files.source();
    if (is_under(name, yaml_.root))
      return name.substr(std::min(name.size(), yaml_.root.size() + (yaml_.root.empty() ? 0 : 1)));
    return source.path_of(name).lexically_relative(source.path_of(yaml_.root));
  }

  [[nodiscard]] bool is_named(const Sample& sample) const {
    return std::ranges::any_of(splits_, [&](const FoundSplit& split) {
      return std::ranges::any_of(split.folders,
                                 [&](const std::string& folder) { return is_under(sample.image.name(), folder); });
    });
  }

  // A split that is not where the data.yaml says, or that it does not mention, is the folder that is named for it.
  void adopt_folders() {
    std::map<Split, std::set<std::string>> folders;
    for (const Sample& sample : found_)
      if (split_of_folders(sample.layout()) == sample.split && !is_named(sample) &&
          is_under(sample.image.name(), yaml_.root))
        folders[sample.split].insert(
            sample.image.name().substr(0, sample.image.name().size() - sample.name.size() + sample.layout_length - 1));
    const bool is_stale = !std::ranges::all_of(splits_, &std::string::empty, &FoundSplit::missing);
    for (const auto& [split, names] : folders) {
      auto stated = std::ranges::find(splits_, split, &FoundSplit::split);
      if (stated == splits_.end() && (is_stale || !reading_.picks_images)) stated = splits_.insert(stated, {split});
      if (stated == splits_.end() || !members_of(*stated).empty()) continue;
      stated->folders.assign(names.begin(), names.end());
      stated->missing.clear();
      reading_.dataset.notices.push_back(fmt::format("the {} split is read from {}, which {} does not name",
                                                     name_of(split), *names.begin(), yaml_.file.name()));
    }
  }

  [[nodiscard]] std::vector<Sample> members_of(const FoundSplit& split) const {
    std::vector<Sample> members;
    for (const std::string& folder : split.folders)
      std::ranges::copy_if(found_, std::back_inserter(members),
                           [&](const Sample& sample) { return is_under(sample.image.name(), folder); });
    for (const std::string& name : split.listed) {
      const File image = reading_.files.expect(name);
      const auto found = std::ranges::lower_bound(
          found_, name, {}, [](const Sample& one) -> const std::string& { return one.image.name(); });
      if (found != found_.end() && found->image == image)
        members.push_back(*found);
      else if (reading_.claims.role(image) == Role::unclaimed)
        members.push_back({.image = image, .label_files = {{.output_extension = ".txt"}}});
    }
    return members;
  }

  void add(const FoundSplit& split, std::vector<Sample> members, const std::string& prefix) {
    YoloSplit written{std::string{name_of(split.split)}};
    std::vector<std::string> folders;
    for (const std::string& folder : split.folders) {
      const std::string path = from_root(folder);
      folders.push_back(path.empty() || path == "." ? "" : path + '/');
      const std::string entry = prefix + folders.back();
      if (!members.empty()) written.entries.push_back(entry.empty() ? "." : entry.substr(0, entry.size() - 1));
    }
    ImageList list{.path = written.key + ".txt", .split = split.split};
    const std::set<std::string_view> listed{split.listed.begin(), split.listed.end()};
    for (Sample& sample : members) {
      const std::string name = from_root(sample.image.name());
      const std::size_t rest = sample.name.empty() ? base_name(name).size() : sample.name.size() - sample.layout_length;
      sample.layout_length = folders.size() == 1 && name.starts_with(folders[0])
                                 ? folders[0].size()
                                 : name.size() - std::min(rest, name.size());
      sample.name = name;
      sample.output = prefix + name;
      sample.split = split.split;
      sample.record = 0;
      if (listed.contains(sample.image.name()) && !list.lines.contains(sample.image.id()))
        list.lines.emplace(sample.image.id(), ImageList::Line{});
      reading_.dataset.samples.push_back(std::move(sample));
    }
    if (!list.lines.empty()) {
      written.entries.push_back(list.path);
      reading_.dataset.lists.push_back(std::move(list));
    }
    if (!written.entries.empty()) written_.push_back(std::move(written));
  }

  // Every image; but if all those with labels lie in folders, not the loose ones beside the data.yaml.
  [[nodiscard]] std::string pattern_of_labelled() const {
    const auto is_loose = [](const Sample& sample) { return folder_of(sample.image.name()).empty(); };
    const auto is_loose_and_labelled = [&](const Sample& sample) {
      return is_loose(sample) && sample.label_files.back().file;
    };
    return std::ranges::any_of(found_, is_loose) && std::ranges::none_of(found_, is_loose_and_labelled) ? "*/**/{id}.*"
                                                                                                        : "**/{id}.*";
  }

  // Exports often name a test split that they lack. But images that are in no split may be the missing one.
  void report_missing() {
    for (const FoundSplit& split : splits_) {
      if (split.missing.empty()) continue;
      const std::string message = fmt::format("{}: \"{}\" does not exist", name_of(split.split), split.missing);
      if (found_.empty() && split.split != Split::train) {
        reading_.dataset.warnings.push_back(
            fmt::format("{}: {}, so that split is left out", yaml_.file.name(), message));
        continue;
      }
      if (!found_.empty()) reading_.retry.images = pattern_of_labelled();
      reading_.picks_images = true;
      reading_.refuse(
          {.file = yaml_.file.name(),
           .message = found_.empty() ? message
                                     : fmt::format("{}, and {} is in no split", message, found_.front().image.name()),
           .hint = found_.empty() ? "Correct the path."
                                  : "Correct the path, or give --images to take the splits from the folder names."});
    }
  }

  Reading& reading_;
  const DataYaml& yaml_;
  std::vector<FoundSplit> splits_;
  std::vector<Sample> found_;  // In the order of their images.
  std::unordered_set<FileId> named_;
  std::vector<YoloSplit> written_;
};

}  // namespace

std::vector<YoloSplit> apply_yaml_splits(Reading& reading, const DataYaml& yaml) {
  return YamlSplits{reading, yaml}.apply();
}

}  // namespace augmill
