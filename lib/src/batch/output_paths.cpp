#include "batch/output_paths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "augmill/error.hpp"
#include "batch/manifest.hpp"
#include "pipeline/index_files.hpp"
#include "util/hash.hpp"
#include "util/paths.hpp"
#include "util/string_escape.hpp"

namespace augmill {

// Hashes find the suspects in little memory; only those are then compared by name.
OutputPaths::OutputPaths(const OutputLayout& layout) : layout_(layout) {
  std::set<std::string, std::less<>> folders;
  visit_all([&](const std::string& path, std::string_view source) {
    if (!is_output_path(path))
      throw UsageError{fmt::format("{} would be written to {}, which is not a valid output path", printable(source),
                                   printable(path))};
    hashes_.push_back(hash_of(path));
    for (auto folder = folder_of(path); !folder.empty() && !folders.contains(folder); folder = folder_of(folder))
      folders.emplace(folder);
  });
  std::ranges::sort(hashes_);

  std::set<std::uint64_t> suspects;
  for (std::size_t index = 1; index < hashes_.size(); ++index)
    if (hashes_[index] == hashes_[index - 1]) suspects.insert(hashes_[index]);
  for (const std::string& folder : folders)
    if (contains(hash_of(folder))) suspects.insert(hash_of(folder));
  if (suspects.empty()) return;

  std::map<std::string, std::string_view> sources;
  visit_all([&](const std::string& path, std::string_view source) {
    if (!suspects.contains(hash_of(path))) return;
    const auto [other, is_new] = sources.emplace(path, source);
    if (is_new && !folders.contains(path)) return;
    throw UsageError{Diagnostic{
        .message = fmt::format("name clash: {} and {} would both be written to {}",
                               is_new ? "a folder" : printable(other->second), printable(source), printable(path)),
        .hint = "Rename one of them."}};
  });
}

bool OutputPaths::contains(std::uint64_t path_hash) const { return std::ranges::binary_search(hashes_, path_hash); }

void OutputPaths::visit_all(const PathVisitor& visit) const {
  for (const std::string& path : index_paths(layout_)) visit(path, "the dataset's index");
  for (const OutputRange& range : layout_.plan().outputs())
    for (int offset = 0; offset < range.size(); ++offset)
      for (const std::string& path : layout_.paths(range.id(offset)))
        visit(path, layout_.plan().samples()[range.first.sample].name);
}

}  // namespace augmill
