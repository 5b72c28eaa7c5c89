#pragma once

#include <list>
#include <mutex>
#include <vector>

#include "dataset/masks/mask_file.hpp"
#include "pipeline/dataset_plan.hpp"
#include "pipeline/paired_image.hpp"

namespace augmill {

// All the labels of one sample. Its members throw InputError, and may be called from many threads at once.
class SampleLabels {
 public:
  SampleLabels(const DatasetPlan& plan, const Sample& sample, const EncodedImage& image);

  // Changes whenever the annotations may.
  [[nodiscard]] std::uint64_t hash() const { return hash_; }

  [[nodiscard]] std::int64_t mask_count() const { return std::ssize(masks_); }

  // The first call decodes the masks.
  [[nodiscard]] const Annotations& annotations() const;

 private:
  std::uint64_t hash_ = 0;
  mutable std::mutex mutex_;
  mutable Annotations annotations_;
  std::vector<MaskFile> masks_;
};

// The paired images of a sample, in the order of the dataset's pairs. Throws InputError.
std::list<PairedImage> read_pairs(const DatasetPlan& plan, const Sample& sample, const EncodedImage& image,
                                  std::int64_t max_pixels);

}  // namespace augmill
