#include "pipeline/standard_layout.hpp"

#include <algorithm>
#include <unordered_map>

#include "dataset/names.hpp"
#include "util/hash.hpp"

namespace augmill {

void place_samples(std::span<Sample> samples, const Writer& writer) {
  const auto stem_of = [](const Sample& sample) { return hash_of(without_extension(sample.output)); };
  std::unordered_map<std::uint64_t, int> uses;
  for (Sample& sample : samples) {
    writer.place(sample, std::string_view{sample.name}.substr(sample.layout_length));
    ++uses[stem_of(sample)];
  }
  for (Sample& sample : samples) {
    if (uses[stem_of(sample)] == 1) continue;
    std::string name = sample.name;
    std::replace(name.begin(), name.begin() + sample.layout_length, '/', '_');
    writer.place(sample, name);
  }
}

}  // namespace augmill
