#include "dataset/namesakes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "dataset/names.hpp"
#include "util/string_escape.hpp"

namespace augmill {

void leave_out_namesakes(Dataset& dataset) {
  const auto rank = [](std::string_view name) {
    if (has_web_format(name)) return 0;
    return format_by_name(name) == OutputFormat::npy ? 2 : 1;
  };
  if (std::ranges::all_of(dataset.samples, has_web_format, &Sample::name)) return;

  std::unordered_map<std::string_view, std::string_view> preferred;  // By stem.
  for (const Sample& sample : dataset.samples) {
    std::string_view& best = preferred.try_emplace(without_extension(sample.name), sample.name).first->second;
    if (rank(sample.name) < rank(best)) best = sample.name;
  }
  std::set<std::string> namesakes;
  for (const Sample& sample : dataset.samples)
    if (rank(sample.name) > 0 && preferred.at(without_extension(sample.name)) != sample.name)
      namesakes.insert(sample.name);
  if (namesakes.empty()) return;

  std::erase_if(dataset.samples, [&](const Sample& sample) { return namesakes.contains(sample.name); });
  dataset.warnings.push_back(fmt::format("left out {} with the name of an image in another format, such as {}",
                                         namesakes.size() == 1 ? "1 file" : fmt::format("{} files", namesakes.size()),
                                         printable(*namesakes.begin())));
}

}  // namespace augmill
