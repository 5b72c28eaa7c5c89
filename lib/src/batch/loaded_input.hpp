#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/output_maker.hpp"
#include "pipeline/sample_labels.hpp"

namespace augmill {

struct OutputFile {
  std::string path;
  Bytes bytes;
};

// What goes with one output image.
struct OutputLabels {
  std::vector<OutputFile> files;
  ObjectCounts counts, classes;
  std::vector<std::string> warnings;  // The run reports each distinct one once, with a count and an example.
};

// A sample in memory: its image, not yet decoded, and its labels. Its members throw InputError.
class LoadedInput {
 public:
  LoadedInput(const DatasetPlan& plan, const Sample& sample, std::int64_t max_pixels);

  [[nodiscard]] const InputImage& image() const { return image_; }

  [[nodiscard]] const SampleLabels* labels() const { return labels_ ? &*labels_ : nullptr; }  // Null if it is copied.
  [[nodiscard]] const std::list<PairedImage>& pairs() const { return pairs_; }

  // Changes whenever what `labels_for` or `add_pairs` gives may.
  [[nodiscard]] std::uint64_t labels_hash() const { return labels_hash_; }

  [[nodiscard]] OutputLabels labels_for(const PlannedOutput& output, const OutputImage& image) const;
  void add_pairs(const PlannedOutput& output, std::vector<OutputFile>& files) const;

 private:
  const DatasetPlan& plan_;
  InputImage image_;
  std::list<PairedImage> pairs_;
  std::optional<SampleLabels> labels_;  // Unless the sample is copied.
  std::vector<Bytes> copied_;           // If it is: each of its sidecars.
  std::string warning_;                 // And what is wrong with them.
  std::uint64_t labels_hash_ = 0;
};

}  // namespace augmill
