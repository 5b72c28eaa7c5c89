#pragma once

#include <mutex>
#include <vector>

#include "dataset/masks/mask_file.hpp"
#include "pipeline/dataset_plan.hpp"

namespace augmill {

// All the labels of one sample. Its members throw InputError, and may be called from many threads at once.
class SampleLabels {
 public:
  SampleLabels(const DatasetPlan& plan, const Sample& sample, const EncodedImage& image);

  // Changes whenever the annotations may.
  [[nodiscard]] std::uint64_t hash() const { return hash_; }

  // The first call decodes the masks.
  [[nodiscard]] const Annotations& annotations() const;

 private:
  std::uint64_t hash_ = 0;
  mutable std::mutex mutex_;
  mutable Annotations annotations_;
  std::vector<MaskFile> masks_;
};

}  // namespace augmill
