#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "annotation/partner.hpp"
#include "augmill/diagnostic.hpp"
#include "cpu/renderer_pool.hpp"
#include "dataset/dataset.hpp"
#include "dataset/masks/mask_file.hpp"
#include "pipeline/class_map.hpp"
#include "pipeline/paired_image.hpp"
#include "util/per_process.hpp"

namespace augmill {

// A dataset, with all that decides how its samples are read. The recipe and the input outlive it.
struct SampleReader {
  const Recipe& recipe;
  const Input& input;
  Dataset dataset;
  std::int64_t max_pixels = default_max_pixels;

  // Planning fills these in. Without them, labels are read as INPUT has them.
  bool makes_objects_of_masks = false, writes_files = true;
  std::optional<ClassMap> class_map;
  std::shared_ptr<const MirrorPairs> mirror_pairs;
  // Where only the labels say which classes there are, the first class that names a side has all the labels read.
  struct LateMirrorPairs {
    std::once_flag once;
    std::shared_ptr<const MirrorPairs> pairs;
  };
  std::unique_ptr<LateMirrorPairs> late_mirror_pairs;
  MaskDecoding masks{dataset.info.legend};      // Its legend stays that of INPUT when the dataset gets a new one.
  std::uint64_t hash = 0;                       // Of the class map and of how masks are decoded.
  std::map<std::string, Diagnostic> failures;   // By name. A sample that failed the scan has no place in the plan.
  std::map<std::string, OutputFormat> formats;  // By name: what `automatic` comes to, where that is not JPEG.

  std::unique_ptr<PerProcess<RendererPool>> renderers = std::make_unique<PerProcess<RendererPool>>();

  [[nodiscard]] ReadOptions read_options(const Sample& sample) const;

  // The objects and classes of a sample, without its masks. Throws InputError.
  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const;

  [[nodiscard]] bool augments(const Sample& sample) const {
    return recipe.augment == Augment::all || sample.split == Split::train;
  }
};

// Of a sample's image file, without reading all of it. Both are 0 if the file cannot be read.
std::int64_t image_file_size(const Sample& sample);
std::uint64_t image_head_hash(const Sample& sample);

// Of the whole file, whether or not it holds an image. Nothing if it cannot be read.
std::optional<std::uint64_t> image_file_hash(const Sample& sample);

// Changes whenever the image, a label file or a paired image of the sample does. It reads none of them.
std::uint64_t files_stamp(const Sample& sample);

// The names of the masks and paired images that a sample should have, and lacks.
std::vector<std::string> missing_files(const Sample& sample, const Dataset& dataset);

// A sample in memory. Runs, loaders, previews, scans and mixing all load samples with this class. Pixels and masks are
// decoded on demand. Its members throw InputError, and may be called from many threads at once.
class LoadedSample {
 public:
  // What the constructor reads.
  enum class Extent : std::uint8_t {
    header,  // No more of the image file than its header needs.
    image,   // The image file.
    all,     // The image, labels and paired images, at one time so that they belong together.
  };

  LoadedSample(const SampleReader& reader, const Sample& sample, Extent extent = Extent::all);

  [[nodiscard]] const Sample& sample() const { return sample_; }
  [[nodiscard]] const EncodedImage& header() const { return header_; }
  [[nodiscard]] const InputImage& image() const { return image_.value(); }  // Not with Extent::header.

  // These read their files on each call.
  [[nodiscard]] Annotations read_objects() const { return reader_.read(sample_, header_); }
  [[nodiscard]] std::vector<MaskFile> read_masks() const;
  [[nodiscard]] std::list<PairedImage> read_pairs() const;

  // The members below need Extent::all.

  [[nodiscard]] const Annotations& annotations() const;  // The first call decodes the masks.
  [[nodiscard]] const std::list<PairedImage>& pairs() const { return pairs_; }

  // Changes whenever the annotations or the pairs may.
  [[nodiscard]] std::uint64_t labels_hash() const { return labels_hash_; }

  // See DatasetAccess::forbids_repeats.
  [[nodiscard]] bool forbids_repeats() const;

  // An estimate of its memory, once it is decoded. A sample that is tiled or mixed `is_shared`, and holds its pixels.
  [[nodiscard]] std::int64_t bytes(bool is_shared) const;

  // Takes that memory from the budget, and later the memory for the pixels that its outputs decode. Returns false if
  // there is no room. It is called before other threads have the sample.
  bool reserve(CacheBudget& budget, bool is_shared);

  // Decodes all that mixing could need, and so finds any damage.
  void verify() const;

  // An image, and how many of a Plan's first stages it has been through.
  struct Start {
    ImageSource source;
    std::size_t stages = 0;
  };
  // Where mixing best begins the Plans of the image, or of one tile. The result depends only on the arguments.
  [[nodiscard]] Start start(const std::optional<Rect>& tile, bool exact) const;
  [[nodiscard]] bool lost_transparency() const { return lost_transparency_ || image().lost_transparency(); }

 private:
  // The form in which an image that many outputs draw on is kept.
  enum class Held : std::uint8_t {
    decoded,       // Whole, for its tiles or because it is deep.
    preprocessed,  // Small enough that many are kept, and decoded only once.
    encoded,       // Each use decodes the part that it needs, at the scale that it needs.
  };

  [[nodiscard]] Held held() const;
  void render(const Plan& plan) const;

  const SampleReader& reader_;
  const Sample& sample_;
  std::shared_ptr<const void> hold_;  // Until all is read.
  std::optional<InputImage> image_;
  EncodedImage header_;
  std::list<PairedImage> pairs_;
  std::vector<MaskFile> masks_;
  std::uint64_t labels_hash_ = 0;
  CacheBudget::Reservation reservation_;

  mutable std::mutex labels_mutex_;
  mutable Annotations annotations_;

  mutable std::mutex pixels_mutex_;
  mutable std::optional<Plan> preprocess_;
  mutable PixelBuffer buffer_;
  mutable ImageView preprocessed_;  // Views buffer_.
  mutable bool lost_transparency_ = false;
};

// A sample, or a tile of one, as a step that mixes images sees it.
class PartnerImage final : public Partner {
 public:
  PartnerImage(std::shared_ptr<const LoadedSample> sample, const std::optional<Rect>& tile)
      : Partner(sample->sample().name, sample->header().oriented(), tile), sample_(std::move(sample)) {}

  [[nodiscard]] Annotations annotations() const override;
  [[nodiscard]] const LoadedSample& sample() const { return *sample_; }

 private:
  std::shared_ptr<const LoadedSample> sample_;
};

}  // namespace augmill
