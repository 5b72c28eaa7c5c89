#include "dataset/used_files.hpp"

#include <algorithm>

#include "dataset/names.hpp"

namespace augmill {

UsedFiles::UsedFiles(const Dataset& dataset) {
  for (const std::filesystem::path& file : dataset.files) add(file.native());
  for (const Sample& sample : dataset.samples) {
    for (const Sidecar& sidecar : sample.sidecars) add(sidecar.file);
    for (const std::string& file : sample.pairs) add(file);
  }
}

void UsedFiles::add(std::string_view file) {
  if (!file.empty()) beside(file).emplace(last_part(file));
}

bool UsedFiles::contains(std::string_view file) { return beside(file).contains(std::string{last_part(file)}); }

UsedFiles::Names& UsedFiles::beside(std::string_view file) {
  const auto [known, is_new] = by_spelling_.try_emplace(folder_prefix(file));
  if (is_new) known->second = &by_folder_[resolved(known->first + '.') / ""];
  return *known->second;
}

std::string root_of_names(const Dataset& dataset) {
  const Sample& first = dataset.samples.front();
  return first.file.ends_with(first.name) ? first.file.substr(0, first.file.size() - first.name.size())
                                          : folder_prefix(first.file);
}

bool has_any_labels(const Dataset& dataset) {
  return dataset.info.has_index || std::ranges::any_of(dataset.samples, [](const Sample& sample) {
           return !sample.classes.empty() || !sample.pairs.empty() ||
                  !std::ranges::all_of(sample.sidecars, &std::string::empty, &Sidecar::file);
         });
}

}  // namespace augmill
