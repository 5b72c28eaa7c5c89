#include "dataset/writer.hpp"

#include <fmt/core.h>

#include <set>

#include "dataset/names.hpp"

namespace augmill {

void place_sample(Sample& sample, std::string_view name, std::string_view images, std::string_view labels,
                  std::string_view extension) {
  sample.output = fmt::format("{}{}", images, name);
  if (sample.object_file() == nullptr && !extension.empty()) sample.sidecars.emplace_back();
  for (Sidecar& sidecar : sample.sidecars) {
    sidecar.output_folder =
        (sidecar.is_mask() ? split_folder(fmt::format("{}/", sidecar.layer), sample) : std::string{labels}) +
        folder_prefix(name);
    if (!sidecar.is_mask()) sidecar.output_extension = extension;
  }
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
