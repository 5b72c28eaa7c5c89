#pragma once

#include <memory>
#include <string>

#include "dataset/dataset.hpp"

namespace augmill {

// A mask that has been read and measured. It is decoded only on demand: a run with nothing to do needs just its hash.
// Its members throw InputError, naming the file.
class MaskFile {
 public:
  MaskFile(const Sidecar& sidecar, const EncodedImage& image, bool stored_frame);

  [[nodiscard]] std::uint64_t hash(std::uint64_t seed) const;

  // Adds its layer, and any warning about it.
  void decode_into(Annotations& annotations) const;

 private:
  std::string name_;
  bool has_classes_;
  std::shared_ptr<const Bytes> bytes_;
  EncodedImage header_;  // Views bytes_.
  Frame frame_;
};

// Empty annotations with the legend of the dataset, to decode a mask into.
Annotations with_legend(const DatasetInfo& info);

// Its values alone, without regard to its image. Throws InputError.
Mask read_mask(const Sidecar& sidecar);

// As a PNG: the very file that it was read from, if nothing has moved it.
Bytes encode_mask(const MaskLayer& layer);

std::uint64_t hash_of(const Frame& frame, std::uint64_t seed);

}  // namespace augmill
