// What a finished DatasetPlan says of each output: its draws, its labels and its paths.

#include <fmt/core.h>

#include "annotation/transform.hpp"
#include "augmill/error.hpp"
#include "dataset/masks/mask_objects.hpp"
#include "dataset/names.hpp"
#include "dataset/pairs.hpp"
#include "ops/operator.hpp"
#include "pipeline/dataset_plan.hpp"
#include "pipeline/output_maker.hpp"
#include "pipeline/shared_sample.hpp"

namespace augmill {
namespace {

std::string_view extension_for(OutputFormat format, std::string_view of_input) {
  switch (format) {
    case OutputFormat::jpeg: return ".jpg";
    case OutputFormat::png: return ".png";
    case OutputFormat::webp: return ".webp";
    case OutputFormat::tiff: return ".tif";
    case OutputFormat::bmp: return ".bmp";
    case OutputFormat::npy: return ".npy";
    case OutputFormat::same: break;
  }
  return of_input;
}

}  // namespace

bool DatasetPlan::augments(const Sample& sample) const {
  if (recipe_.augment == Augment::all || sample.split == Split::train) return true;
  return recipe_.augment == Augment::by_format && !dataset_.info.holds_out;
}

bool DatasetPlan::copies(const Sample& sample) const {
  const bool changes =
      format_ != nullptr || has_dataset_keys(recipe_) || (recipe_.pipeline && !recipe_.pipeline->preprocess.empty());
  return !augments(sample) && (!recipe_.read_held_out || sample.is_unread) && !changes && !dataset_.info.has_index;
}

Annotations DatasetPlan::read(const Sample& sample, const EncodedImage& image) const {
  if (const auto error = errors_.find(sample.name); error != errors_.end()) throw InputError{error->second};
  Annotations annotations = makes_objects_of_masks_ ? read_mask_objects(sample, image, dataset_.info, input_)
                                                    : dataset_.reader->read(sample, image);
  if (class_map_) class_map_->apply(annotations);
  if (recipe_.tile) annotations.index = std::make_shared<const ObjectIndex>(annotations.objects);
  annotations.classes = sample.classes;
  annotations.mirror_pairs = mirror_pairs_;
  annotations.mask_names = mask_names_;
  annotations.mask_colors = mask_colors_;
  return annotations;
}

PlannedOutput DatasetPlan::plan(const OutputId& id, Shape input, const SampleLabels* labels) const {
  const auto self = [&] { return std::make_shared<const PartnerImage>(cache_->load(id.sample), id.tile); };
  DatasetAccess access;
  if (cache_)
    access.labels = [&] {
      if (labels == nullptr) return self()->annotations();
      return id.tile ? touching(labels->annotations(), *id.tile, false) : labels->annotations();
    };
  if (partners_) access.pick_partner = [&](const PartnerRequest& request) { return partners_->pick(id, request); };
  PlannedOutput output = plan_output(recipe_, id, samples()[id.sample].name, input, max_pixels_, std::move(access));
  if (!output.sampled.pastes.empty()) output.self = self();
  return output;
}

std::vector<std::string> DatasetPlan::warn_of_partners() const {
  constexpr std::size_t most_named = 10;
  std::vector<std::string> warnings;
  const auto failures = cache_ ? cache_->failures() : std::map<std::size_t, std::string>{};
  for (const auto& [sample, cause] : failures)
    if (warnings.size() < most_named)
      warnings.push_back(
          fmt::format("{} is mixed into no image, and others take its place: {}", samples()[sample].name, cause));
  if (failures.size() > most_named)
    warnings.push_back(fmt::format("nor are {} more images", failures.size() - most_named));
  return warnings;
}

Annotations DatasetPlan::annotate(const PlannedOutput& output, const Annotations& of_sample) const {
  Annotations annotations = annotate_output(recipe_, output, of_sample);
  if (weighs_classes()) annotations.weights = class_weights(of_sample, output.sampled);
  if (capacity_) convert(annotations, *capacity_);
  writer_->check(annotations);
  return annotations;
}

std::string DatasetPlan::image_path(const OutputId& id) const {
  const Sample& sample = samples()[id.sample];
  if (copies(sample)) return sample.output;
  std::string path{without_extension(sample.output)};
  if (id.tile) path += fmt::format("_x{}_y{}", id.tile->x, id.tile->y);
  if (id.copy != unaugmented && (recipe_.copies > 1 || recipe_.keep_original || recipe_.balance))
    path += "_aug" + std::to_string(id.copy);
  path += extension_for(recipe_.output.format, extension_of(sample.output));
  const auto moved = mirrored_.find(path);
  return moved == mirrored_.end() ? path : moved->second;
}

std::string DatasetPlan::pair_path(const OutputId& id, std::size_t pair) const {
  const Sample& sample = samples()[id.sample];
  return paired_path(image_path(id), dataset_.info.pairs[pair], sample.pairs[pair], copies(sample));
}

std::vector<std::string> DatasetPlan::paths(const OutputId& id) const {
  std::vector<std::string> all{image_path(id)};
  for (const Sidecar& sidecar : samples()[id.sample].sidecars)
    if (!sidecar.output_extension.empty()) all.push_back(sidecar.output_for(all.front()));
  for (std::size_t pair = 0; pair < dataset_.info.pairs.size(); ++pair) all.push_back(pair_path(id, pair));
  return all;
}

}  // namespace augmill
