#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "annotation/annotations.hpp"
#include "augmill/device.hpp"
#include "augmill/recipe.hpp"
#include "pipeline/compositor.hpp"
#include "pipeline/input_image.hpp"
#include "pipeline/output_id.hpp"

// The one way from a sample to an output: plan it, and then annotate it, render it, or both. `run`, `replay`,
// `preview` and `augment` all come through here, and so cannot disagree.

namespace augmill {

class LoadedSample;
class PartnerImage;

struct PlannedOutput {
  OutputId id;
  SampledPlan sampled;
  std::vector<std::shared_ptr<const PartnerImage>> images;  // Where there are pastes: its own, then its partners.

  // The sample behind one of `images`.
  [[nodiscard]] const LoadedSample& sample_of(const Partner& partner) const;

  // Visits each paste, those of its partners too.
  void for_each_paste(const std::function<void(const Paste&, const LoadedSample&)>& visit) const;
};

// Needs only the shape of the EXIF-oriented image called `name`. Throws InputError, naming the step that does not fit.
PlannedOutput plan_output(const Recipe& recipe, const OutputId& id, std::string_view name, Shape input,
                          std::int64_t max_pixels, DatasetAccess access = {});

// The labels of an output, from those of its sample. Throws InputError.
Annotations annotate_output(const Recipe& recipe, const PlannedOutput& output, const Annotations& of_sample);

// How to read the image called `name`. `channels` is what the dataset says that its images have, or 0.
ReadOptions read_options_for(const Recipe& recipe, std::string_view name, int channels, bool writes_files);

// The format of the image's outputs, as far as its name decides. It is `automatic` where the header must be read.
OutputFormat format_of_outputs(const Recipe& recipe, std::string_view name);

// The options of the encoder for the output called `path`, with its format settled.
WriteOptions write_options_for(const Recipe& recipe, std::string_view path, const EncodedImage& input);

struct RenderOptions {
  Device device;
  int worker = 0;
  bool explain = false;
};

// Makes the pixels of outputs. It keeps its memory between images, and is made, used and destroyed by one thread.
class OutputMaker {
 public:
  explicit OutputMaker(const Recipe& recipe, RenderOptions options = {})
      : recipe_(recipe), options_(std::move(options)) {}

  // Delivers each output once, in any order: as a file, or without `encode` as pixels. They are of one tile, or of
  // none. Throws InputError if a tile's image is damaged, and otherwise as a Renderer does.
  void render(const InputImage& input, std::span<const PlannedOutput> outputs,
              const std::optional<WriteOptions>& encode, const ResultCallback& deliver);

  // Gives back all the memory that it holds.
  void release();

  [[nodiscard]] StageStats stats() const;

 private:
  Renderer& renderer();
  [[nodiscard]] std::string find_damage(const InputImage& input);
  void render_mixed(const PlannedOutput& output, std::size_t place, const std::optional<WriteOptions>& encode,
                    const ResultCallback& deliver);

  const Recipe& recipe_;
  RenderOptions options_;
  std::unique_ptr<Renderer> renderer_;  // Made for the first image, as a device's takes time.
  Compositor compositor_;
  std::unique_ptr<Decoder> decoder_;  // For images that are only copied.
  StageStats own_stats_;              // With those of the renderers that it has released.
};

}  // namespace augmill
