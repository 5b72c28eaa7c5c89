#include "pipeline/dataset_plan.hpp"

#include "dataset/names.hpp"

namespace augmill {
namespace {

std::string_view extension_for(OutputFormat format, std::string_view of_input) {
  switch (format) {
    case OutputFormat::jpeg: return ".jpg";
    case OutputFormat::png: return ".png";
    case OutputFormat::webp: return ".webp";
    case OutputFormat::npy: return ".npy";
    case OutputFormat::same: break;
  }
  return of_input;
}

}  // namespace

DatasetPlan::DatasetPlan(const Recipe& recipe, const Input& input, Dataset dataset, const PlanOptions& options)
    : recipe_(recipe), input_(input), dataset_(std::move(dataset)) {
  writer_ = dataset_.reader->mirror({.info = dataset_.info, .format = dataset_.info.format, .shard = options.shard});
  keep_copied_sidecars();
  list_outputs();
}

bool DatasetPlan::augments(const Sample& sample) const {
  return sample.split == Split::train || !dataset_.info.holds_out;
}

bool DatasetPlan::copies(const Sample& sample) const { return !augments(sample); }

// An image that is copied takes along what it has, under the extension that it has.
void DatasetPlan::keep_copied_sidecars() {
  for (Sample& sample : dataset_.samples) {
    if (!copies(sample)) continue;
    std::erase_if(sample.sidecars,
                  [](const Sidecar& sidecar) { return sidecar.file.empty() || !is_there(sidecar.file); });
    for (Sidecar& sidecar : sample.sidecars) sidecar.output_extension = extension_of(sidecar.file);
  }
}

void DatasetPlan::list_outputs() {
  outputs_.reserve(samples().size());
  std::int64_t index = 0, record = 0;
  for (const Sample& sample : samples()) {
    const bool is_augmented = augments(sample);
    const OutputRange& range = outputs_.emplace_back(
        OutputRange{.first = {outputs_.size(), is_augmented && !recipe_.keep_original ? 0 : unaugmented},
                    .end_copy = is_augmented ? recipe_.copies : 0,
                    .records = static_cast<std::uint32_t>(dataset_.reader->count_records(sample).value_or(0)),
                    .first_index = index,
                    .first_record = record});
    index += range.size();
    record += std::int64_t{range.size()} * range.records;
  }
}

Annotations DatasetPlan::read(const Sample& sample, const EncodedImage& image) const {
  Annotations annotations = dataset_.reader->read(sample, image);
  annotations.classes = sample.classes;
  return annotations;
}

std::string DatasetPlan::image_path(const OutputId& id) const {
  const Sample& sample = samples()[id.sample];
  if (copies(sample)) return sample.output;
  std::string path{without_extension(sample.output)};
  if (id.copy != unaugmented && (recipe_.copies > 1 || recipe_.keep_original)) path += "_aug" + std::to_string(id.copy);
  return path += extension_for(recipe_.output.format, extension_of(sample.output));
}

std::vector<std::string> DatasetPlan::paths(const OutputId& id) const {
  std::vector<std::string> all{image_path(id)};
  for (const Sidecar& sidecar : samples()[id.sample].sidecars)
    if (!sidecar.output_extension.empty()) all.push_back(sidecar.output_for(all.front()));
  return all;
}

}  // namespace augmill
