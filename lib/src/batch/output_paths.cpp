#include "batch/output_paths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "augmill/error.hpp"
#include "batch/find.hpp"
#include "batch/manifest.hpp"
#include "batch/shards.hpp"
#include "util/paths.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

std::string_view extension_for(OutputFormat format, std::string_view of_input) {
  switch (format) {
    case OutputFormat::jpeg: return ".jpg";
    case OutputFormat::png: return ".png";
    case OutputFormat::webp: return ".webp";
    case OutputFormat::npy: return ".npy";
    case OutputFormat::same: break;
  }
  return of_input;
}

OutputFormat output_format_of(Format format) {
  switch (format) {
    case Format::png: return OutputFormat::png;
    case Format::webp: return OutputFormat::webp;
    case Format::jpeg: break;
  }
  return OutputFormat::jpeg;
}

}  // namespace

OutputPaths::OutputPaths(const Recipe& recipe, const Dataset& dataset, Shard shard)
    : recipe_(recipe), dataset_(dataset) {
  for (std::size_t item = 0; item < dataset.items().size(); ++item) {
    if (!is_in_shard(dataset.items()[item].name, shard)) continue;
    Task& task = tasks_.emplace_back(whole_task(item));
    task.first_slot = slots_;
    slots_ = task.slot(task.end_copy);
  }
  refuse_clashes();
}

Task OutputPaths::whole_task(std::size_t item) const {
  if (!dataset_.items()[item].augment) return {.item = item, .first_copy = -1, .end_copy = 0};
  return {.item = item, .first_copy = recipe_.keep_original ? -1 : 0, .end_copy = recipe_.copies};
}

std::string OutputPaths::image_path(std::size_t item, int copy) const {
  const std::string& name = dataset_.items()[item].output;
  if (!dataset_.items()[item].augment) return name;
  const std::string_view extension = extension_of(name);
  std::string path = name.substr(0, name.size() - extension.size());
  if (copy >= 0 && (recipe_.copies > 1 || recipe_.keep_original)) path += "_aug" + std::to_string(copy);
  return path += extension_for(recipe_.output.format, extension);
}

std::vector<std::string> OutputPaths::paths(std::size_t item, int copy) const {
  std::string image = image_path(item, copy);
  std::vector<std::string> all = dataset_.label_paths(item, image);
  all.insert(all.begin(), std::move(image));
  return all;
}

bool OutputPaths::makes(std::uint64_t path_hash) const { return std::ranges::binary_search(path_hashes_, path_hash); }

void OutputPaths::visit_all_paths(const PathVisitor& visit) const {
  for (const std::string& path : dataset_.index_paths()) visit(path, "the dataset's index");
  for (std::size_t item = 0; item < dataset_.items().size(); ++item) {
    const Task task = whole_task(item);
    for (int copy = task.first_copy; copy < task.end_copy; ++copy)
      for (const std::string& path : paths(item, copy)) visit(path, dataset_.items()[item].name);
  }
}

// Hashes find the suspects in little memory; only those are then compared by name.
void OutputPaths::refuse_clashes() {
  std::set<std::string, std::less<>> folders;
  visit_all_paths([&](const std::string& path, std::string_view source) {
    if (!is_output_path(path))
      throw UsageError{fmt::format("{} would be written to {}, which is no place for an output", printable(source),
                                   printable(path))};
    path_hashes_.push_back(hash_of(path));
    for (auto folder = folder_of(path); !folder.empty() && !folders.contains(folder); folder = folder_of(folder))
      folders.emplace(folder);
  });
  std::ranges::sort(path_hashes_);

  std::set<std::uint64_t> suspects;
  for (std::size_t index = 1; index < path_hashes_.size(); ++index)
    if (path_hashes_[index] == path_hashes_[index - 1]) suspects.insert(path_hashes_[index]);
  for (const std::string& folder : folders)
    if (makes(hash_of(folder))) suspects.insert(hash_of(folder));
  if (suspects.empty()) return;

  std::map<std::string, std::string_view> sources;
  visit_all_paths([&](const std::string& path, std::string_view source) {
    if (!suspects.contains(hash_of(path))) return;
    const auto [other, is_new] = sources.emplace(path, source);
    if (is_new && !folders.contains(path)) return;
    throw UsageError{fmt::format("name clash: {} and {} would both be written to {}\n  rename one of them",
                                 is_new ? "a folder" : printable(other->second), printable(source), printable(path))};
  });
}

WriteOptions write_options_for(const Recipe& recipe, std::string_view path, const EncodedImage& source) {
  WriteOptions options = recipe.output;
  if (options.format == OutputFormat::same)
    options.format = format_by_name(path).value_or(output_format_of(source.format));
  return options;
}

}  // namespace augmill
