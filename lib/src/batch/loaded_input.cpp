#include "batch/loaded_input.hpp"

#include <fmt/core.h>

#include <tuple>

#include "augmill/error.hpp"
#include "dataset/text.hpp"
#include "util/hash.hpp"

namespace augmill {

LoadedInput::LoadedInput(const DatasetPlan& plan, const Sample& sample, std::int64_t max_pixels)
    : plan_(plan),
      image_(sample.is_unread ? InputImage{sample.name, sample.file}
                              : InputImage{sample.name, sample.file, plan.recipe().input, max_pixels}),
      pairs_(read_pairs(plan, sample, image_.header(), max_pixels)) {
  if (!plan.copies(sample)) labels_hash_ = labels_.emplace(plan, sample, image_.header()).hash();
  for (const PairedImage& pair : pairs_) labels_hash_ = pair.hash(labels_hash_);
  if (labels_) return;
  for (const Sidecar& sidecar : sample.sidecars)
    labels_hash_ = hash_of(copied_.emplace_back(read_named(sidecar.file, sidecar.name)), labels_hash_);
  try {
    std::ignore = sample.object_file() != nullptr ? plan.read(sample, image_.header()) : Annotations{};
  } catch (const InputError& error) {
    warning_ = fmt::format("a held-out label is copied as it is, though it is malformed: {}", error.what());
  }
}

OutputLabels LoadedInput::labels_for(const PlannedOutput& output, const OutputImage& image) const {
  OutputLabels labels;
  const std::vector<Sidecar>& sidecars = image.sample.sidecars;
  if (!labels_) {
    for (std::size_t index = 0; index < sidecars.size(); ++index)
      labels.files.push_back({sidecars[index].output_for(image.path), copied_[index]});
    if (!warning_.empty()) labels.warnings.push_back(warning_);
    return labels;
  }

  Annotations annotations = plan_.annotate(output, labels_->annotations());
  if (const Sidecar* sidecar = image.sample.object_file(); sidecar != nullptr && !sidecar->output_extension.empty()) {
    const std::string text = plan_.writer().format(image, annotations);
    labels.files.push_back({sidecar->output_for(image.path), {text.begin(), text.end()}});
  }
  for (std::size_t index = 0; index < annotations.masks.size(); ++index)
    labels.files.push_back({sidecars[index].output_for(image.path), encode_mask(annotations.masks[index])});
  if (plan_.counts_classes()) {
    for (const CategoryRef& category : annotations.classes) ++labels.classes[category->name];
    for (const Object& object : annotations.objects)
      if (!object.parent) ++labels.classes[object.category->name];
  }
  labels.counts = std::move(annotations.counts);
  labels.warnings = std::move(annotations.warnings);
  return labels;
}

void LoadedInput::add_pairs(const PlannedOutput& output, std::vector<OutputFile>& files) const {
  for (std::size_t index = 0; const PairedImage& pair : pairs_) {
    const std::string path = plan_.pair_path(output.id, index++);
    const ByteView own = pair.image().header().bytes;
    files.push_back({path, labels_ ? pair.encode(output.sampled.plan, path) : Bytes(own.begin(), own.end())});
  }
}

}  // namespace augmill
