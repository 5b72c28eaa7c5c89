#include "dataset/webdataset/tar_splits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "augmill/error.hpp"
#include "dataset/json_view.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"

namespace augmill {
namespace {

using TarSplits = std::map<FileId, std::optional<Split>>;

// {"splits": {"train": {"filenames": ["train-000000.tar"], ...}}}
void read_timm_info(Reading& reading, File info, TarSplits& splits) try {
  const std::string text = info.text();
  const JsonMembers listed = member(JsonView::parse(text).members(), "splits").members();
  if (listed.empty()) return;
  reading.claims.claim(info, Role::config);
  std::vector<std::string> missing;
  for (const auto& [name, split] : listed)
    for (const JsonView file_name : member(split.members(), "filenames").elements()) {
      const std::string path = folder_prefix(info.name()) + file_name.string();
      if (const File tar = reading.files.find(path); !tar)
        missing.push_back(path);
      else if (!splits[tar.id()])
        splits[tar.id()] = split_in_words(name);
    }
  if (!missing.empty())
    reading.dataset.warnings.push_back(fmt::format("{} lists {} that INPUT does not have, such as {}", info.name(),
                                                   count_of(missing.size(), "tar"), missing.front()));
} catch (const InputError& error) {
  throw InputError{error.about(info.name())};
}

std::optional<Split> split_of_tar_name(std::string_view path) {
  const auto own = split_in_words(base_name(path));
  return own ? own : split_of_folders(folder_of(path));
}

}  // namespace

std::vector<Split> find_tar_splits(Reading& reading, const Shards& shards) {
  TarSplits of_tars;
  for (const File file : reading.claimed_as(Role::unclaimed))
    if (is_listed(base_name(file.name()), "_info.json info.json")) read_timm_info(reading, file, of_tars);
  for (const File tar : shards.tars)
    if (!of_tars[tar.id()]) of_tars[tar.id()] = split_of_tar_name(tar.name());

  const std::filesystem::path& root = reading.files.source().root();
  const auto of_input = is_tar_name(root.native()) ? split_in_words(root.filename().native()) : std::nullopt;
  std::vector<std::optional<Split>> named;
  std::vector<File> unsplit;
  for (const ShardSample& sample : shards.samples) {
    const std::string_view key = sample.key.substr(sample.tar ? sample.tar.name().size() + 1 : 0);
    const std::optional<Split> outer = sample.tar ? of_tars[sample.tar.id()] : of_input;
    const std::size_t slash = key.find('/');
    named.push_back(outer || slash == std::string_view::npos ? outer : split_named(key.substr(0, slash)));
    if (!named.back() && sample.tar && (unsplit.empty() || unsplit.back() != sample.tar)) unsplit.push_back(sample.tar);
  }
  // A key such as train/0001, beside bus/0001, starts with a class.
  const auto has_outer_split = [&](const auto& tar) { return tar.second.has_value(); };
  if (!of_input && std::ranges::none_of(of_tars, has_outer_split) &&
      std::ranges::count(named, std::optional<Split>{}) > 0)
    return std::vector(named.size(), Split::train);
  if (std::ranges::count(named, Split::train) > 0)
    reading.refuse_files(unsplit, {.message = "the tar is in no split, though other tars are named for splits",
                                   .hint = "Put train, val or test into its name, or leave it out."});
  std::vector<Split> splits(named.size());
  std::ranges::transform(named, splits.begin(), [](auto split) { return split.value_or(Split::train); });
  return splits;
}

}  // namespace augmill
