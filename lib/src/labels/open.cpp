#include "labels/open.hpp"

#include "augmill/error.hpp"

namespace augmill {

std::unique_ptr<Dataset> open_labelled(const Input& input, const Recipe& /*recipe*/,
                                       const std::filesystem::path& /*output*/, Shard /*shard*/) {
  const bool format_asked = input.labels != LabelFormat::automatic && input.labels != LabelFormat::none;
  if (format_asked || !input.annotations.empty() || !input.masks.empty()) throw UsageError{"labels are not built yet"};
  return nullptr;
}

std::vector<std::string> unasked_labels(const Input& /*input*/, std::span<const Item> /*items*/) { return {}; }

void merge_indexes(const std::filesystem::path& /*output*/, std::span<const std::string> parts, int /*count*/,
                   const WriteFile& /*write*/) {
  if (!parts.empty()) throw UsageError{"labels are not built yet"};
}

}  // namespace augmill
