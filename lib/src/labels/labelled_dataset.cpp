#include "labels/labelled_dataset.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <system_error>

#include "augmill/error.hpp"
#include "batch/find.hpp"
#include "labels/masks/mask_labels.hpp"
#include "labels/names.hpp"
#include "labels/text.hpp"
#include "util/hash.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill::labels {
namespace {

// Text files that lie among labels without being any.
bool is_note(std::string_view name) {
  const std::string stem = lowered(without_extension(name));
  return name.starts_with('.') || stem.starts_with("readme") || stem.starts_with("license") ||
         std::set<std::string_view>{"classes", "labels", "train", "val", "valid", "test"}.contains(stem);
}

}  // namespace

std::vector<std::string> LabelledDataset::label_paths(std::size_t item, const std::string& output) const {
  std::vector<std::string> paths;
  for (const Sidecar& sidecar : sidecars(items_[item])) paths.push_back(sidecar.output_for(output));
  return paths;
}

std::vector<std::filesystem::path> LabelledDataset::label_sources(std::size_t item) const {
  std::vector<std::filesystem::path> files;
  for (const Sidecar& sidecar : sidecars(items_[item])) files.push_back(sidecar.file);
  return files;
}

std::unique_ptr<Labels> LabelledDataset::labels(std::size_t item, const EncodedImage& source) const {
  return image_labels(item, source);
}

std::unique_ptr<ImageLabels> LabelledDataset::image_labels(std::size_t item, const EncodedImage& source) const {
  std::vector<std::unique_ptr<ImageLabels>> parts;
  if (!items_[item].augment) {
    for (Sidecar& sidecar : sidecars(items_[item])) parts.push_back(copied(std::move(sidecar)));
  } else {
    if (auto found = objects(item, source)) parts.push_back(std::move(found));
    for (Sidecar& sidecar : mask_files(items_[item]))
      parts.push_back(read_mask_labels(std::move(sidecar), source, request_.input.labels_in_stored_frame,
                                       request_.recipe.labels.mask_fill));
  }
  return combined(std::move(parts));
}

// Reports images whose bytes are in two splits. Another shard's held-out images are read for their hash.
std::vector<std::string> LabelledDataset::finish(std::span<const CompletedOutput> outputs, int /*jobs*/,
                                                 const WriteFile& /*write*/) const {
  std::map<std::size_t, std::uint64_t> hashes;
  for (const CompletedOutput& output : outputs) hashes[output.item] = output.input_hash;

  std::map<std::uint64_t, std::size_t> held_out;
  for (std::size_t item = 0; item < items_.size(); ++item) {
    if (items_[item].augment) continue;
    try {
      held_out.emplace(hashes.contains(item) ? hashes[item] : hash_of(read_named(items_[item].file, "")), item);
    } catch (const InputError&) {
      continue;  // The shard that owns it has reported it.
    }
  }

  const auto in_two_splits = [&](const Sample& one, const Sample& held) {
    return one.augment || held_out_in_.at(one.output) != held_out_in_.at(held.output);
  };
  constexpr std::size_t most_named = 10;
  std::vector<std::string> warnings;
  std::size_t count = 0;
  for (const auto& [item, hash] : hashes)
    if (const auto twin = held_out.find(hash);
        twin != held_out.end() && in_two_splits(items_[item], items_[twin->second]) && ++count <= most_named)
      warnings.push_back(fmt::format("one image is in two splits: {} is a duplicate of {}", items_[item].output,
                                     items_[twin->second].output));
  if (count > most_named) warnings.push_back(fmt::format("{} more images are in two splits", count - most_named));
  return warnings;
}

void LabelledDataset::find_items(std::string_view prefix) {
  const std::filesystem::path& path = request_.input.path;
  if (!is_folder(path)) {
    items_.push_back({path.filename(), path, fmt::format("{}{}", prefix, path.filename().native())});
    return;
  }
  for (const std::string& name : images_in(path))
    items_.push_back({name, path / name, fmt::format("{}{}", prefix, name)});
}

std::vector<Sidecar> LabelledDataset::mask_files(const Sample& item) const {
  if (request_.input.masks.empty()) return {};
  return {find_mask(request_.input.masks, item)};
}

std::vector<std::string> LabelledDataset::images_in(const std::filesystem::path& folder) {
  auto [names, warnings] = find_images(folder, request_.output);
  warnings_.insert(warnings_.end(), warnings.begin(), warnings.end());
  if (!request_.input.masks.empty()) leave_out_masks(folder, request_.input.masks, names);
  return std::move(names);
}

LabelledDataset::Pairing LabelledDataset::pairing() const {
  struct Folder {
    Sidecar example;
    std::set<std::string> expected;
  };
  std::map<std::filesystem::path, Folder> folders;
  for (const Sample& item : items_)
    if (auto sidecar = object_file(item))
      folders.try_emplace(sidecar->file.parent_path(), *sidecar)
          .first->second.expected.insert(sidecar->file.filename());

  Pairing pairing;
  std::set<std::string> orphans;
  for (auto& [path, folder] : folders) {
    std::error_code error;
    for (std::filesystem::directory_iterator entry{path / ".", error}, end; !error && entry != end;
         entry.increment(error)) {
      const std::string name = entry->path().filename();
      if (folder.expected.erase(name) == 0 && lowered(extension_of(name)) == folder.example.output_extension &&
          !is_note(name))
        orphans.insert(folder_prefix(folder.example.name) + name);
    }
    pairing.missing += folder.expected.size();
  }
  if (!orphans.empty())
    pairing.orphans =
        fmt::format("left out {} label files that have no image, such as {}", orphans.size(), *orphans.begin());
  return pairing;
}

// A held-out image takes along what it has, under the extension that it has.
std::vector<Sidecar> LabelledDataset::sidecars(const Sample& item) const {
  std::vector<Sidecar> all = mask_files(item);
  if (auto objects = object_file(item)) all.push_back(std::move(*objects));
  std::erase_if(all,
                [&](const Sidecar& sidecar) { return (sidecar.optional || !item.augment) && !is_there(sidecar.file); });
  if (item.augment) return all;
  for (Sidecar& sidecar : all) sidecar.output_extension = sidecar.file.extension();
  return all;
}

}  // namespace augmill::labels
