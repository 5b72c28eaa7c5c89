#include "dataset/writer.hpp"

#include <fmt/core.h>

#include <set>

#include "dataset/names.hpp"

namespace augmill {

void place_sample(Sample& sample, std::string_view name, std::string_view images, std::string_view labels,
                  std::string_view extension) {
  // Trainers find a label by replacing the last folder called images, so there must be no second one.
  std::string plain{name};
  while (auto shorter = with_folder(plain, "images", "")) plain = std::move(*shorter);
  name = plain;
  sample.output = fmt::format("{}{}", images, name);
  if (sample.object_file() == nullptr && !extension.empty()) sample.label_files.emplace_back();
  for (LabelFile& label_file : sample.label_files) {
    label_file.output_folder =
        (label_file.is_mask() ? split_folder(fmt::format("{}/", label_file.layer), sample) : std::string{labels}) +
        folder_prefix(name);
    if (!label_file.is_mask()) label_file.output_extension = extension;
  }
}

std::string paired_path(std::string_view image, const ImagePair& pair, std::string_view file) {
  const auto format = format_by_name(file);
  const bool was_lossy = format == OutputFormat::jpeg || format == OutputFormat::webp || is_read_only_format(file);
  const std::string path = fmt::format("{}{}", without_extension(image), was_lossy ? ".png" : extension_of(file));
  return with_folder(path, "images", pair.name)
      .value_or(with_folder(path, "JPEGImages", pair.name).value_or(fmt::format("{}/{}", pair.name, path)));
}

std::string split_folder(std::string_view parent, const Sample& sample) {
  return fmt::format("{}{}/", parent, name_of(sample.split));
}

std::vector<Split> splits_in(std::span<const Sample> samples) {
  std::set<Split> splits;
  for (const Sample& sample : samples) splits.insert(sample.split);
  return {splits.begin(), splits.end()};
}

}  // namespace augmill
