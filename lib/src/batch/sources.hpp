#pragma once

#include <algorithm>
#include <vector>

#include "batch/manifest.hpp"
#include "pipeline/output_maker.hpp"
#include "pipeline/shared_sample.hpp"

namespace augmill {

// The other inputs that an output is made of, once each.
inline std::vector<StoredFile> sources_of(const PlannedOutput& output) {
  std::vector<StoredFile> sources;
  for_each_paste(output.sampled, [&](const Paste& /*paste*/, const SharedSample& other) {
    const std::string& name = other.image().name();
    if (name != output.self->name() && std::ranges::count(sources, name, &StoredFile::path) == 0)
      sources.push_back({name, other.image().hash()});
  });
  return sources;
}

}  // namespace augmill
