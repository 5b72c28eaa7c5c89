#include "pipeline/sample_labels.hpp"

namespace augmill {

SampleLabels::SampleLabels(const DatasetPlan& plan, const Sample& sample, const EncodedImage& image)
    : annotations_(plan.read(sample, image)) {
  hash_ = hash_of(annotations_.frame, annotations_.hash ^ plan.hash());
  for (const Sidecar& sidecar : sample.sidecars)
    if (sidecar.is_mask()) hash_ = masks_.emplace_back(sidecar, image, plan.input().labels_in_stored_frame).hash(hash_);
}

const Annotations& SampleLabels::annotations() const {
  const std::scoped_lock lock{mutex_};
  while (annotations_.masks.size() < masks_.size()) masks_[annotations_.masks.size()].decode_into(annotations_);
  return annotations_;
}

std::list<PairedImage> read_pairs(const DatasetPlan& plan, const Sample& sample, const EncodedImage& image,
                                  std::int64_t max_pixels) {
  std::list<PairedImage> pairs;
  for (const ImagePair& pair : plan.dataset().info.pairs)
    pairs.emplace_back(pair, sample.pairs[pairs.size()], plan.recipe(), image.oriented().size, max_pixels);
  return pairs;
}

}  // namespace augmill
