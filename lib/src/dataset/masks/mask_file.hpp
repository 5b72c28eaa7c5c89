#pragma once

#include <map>
#include <memory>
#include <string>

#include "annotation/mask_legend.hpp"
#include "dataset/dataset.hpp"

namespace augmill {

// How the class masks of a dataset are decoded.
struct MaskDecoding {
  std::shared_ptr<const MaskLegend> legend;  // Of the files.
  bool checks_values = false;                // The work uses the classes, so a value that has none is an error.
  std::map<MaskValue, int> new_values;       // Empty if the values stay. It needs `checks_values`.
  MaskValue fill = legend->fill;             // Among the new values.
};

// How the masks of one of several joined datasets are decoded, before the decoding of the joined dataset.
struct JoinedMasks {
  MaskDecoding decoding;  // From its own legend to the joined one.
  bool in_stored_frame = false;
  std::uint64_t hash = 0;
};

// A mask that has been read and measured. It is decoded only on demand: a run with nothing to do needs just its hash.
// Its members throw InputError, naming the file.
class MaskFile {
 public:
  MaskFile(const LabelFile& label_file, const EncodedImage& image, bool stored_frame);

  [[nodiscard]] std::uint64_t hash(std::uint64_t seed) const;
  [[nodiscard]] MaskLayer decode(const MaskDecoding& decoding) const;

  // For a mask of one object or one class, which shares no legend with others.
  [[nodiscard]] MaskLayer decode_objects() const;

 private:
  std::string name_;
  bool has_classes_;
  const JoinedMasks* joined_;
  std::shared_ptr<const Bytes> bytes_;
  EncodedImage header_;  // Views bytes_.
  Frame frame_;
};

// A mask as its file has it, without regard to its image or its legend.
struct StoredMask {
  Mask mask;
  bool is_lossy = false;
};
StoredMask read_stored_mask(File file);

// As a PNG: the very file that it was read from, if nothing has changed it.
Bytes encode_mask(const MaskLayer& layer);

std::uint64_t hash_of(const Frame& frame, std::uint64_t seed);

}  // namespace augmill
