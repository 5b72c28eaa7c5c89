#pragma once

#include <memory>
#include <mutex>

#include "annotation/partner.hpp"
#include "cpu/renderer_pool.hpp"
#include "pipeline/sample_labels.hpp"

namespace augmill {

// A sample in memory that several outputs draw on. Its members throw InputError, and may be called from many threads.
class SharedSample {
 public:
  // An image, and how many of a Plan's first stages it has been through.
  struct Start {
    ImageSource source;
    std::size_t stages = 0;
  };

  SharedSample(const DatasetPlan& plan, const Sample& sample, RendererPool& renderers);

  [[nodiscard]] const InputImage& image() const { return image_; }
  [[nodiscard]] const SampleLabels& labels() const { return labels_; }
  [[nodiscard]] std::int64_t bytes() const;  // An estimate of its memory, once it is decoded.

  // Decodes all that any output could need, and so finds any damage.
  void verify() const;

  // Where the Plans of the image, or of one tile, are best begun. That depends on nothing but the arguments.
  [[nodiscard]] Start start(const std::optional<Rect>& tile, bool exact) const;
  [[nodiscard]] bool lost_transparency() const { return lost_transparency_ || image_.lost_transparency(); }

 private:
  enum class Held : std::uint8_t {
    decoded,       // Whole, for its tiles or because it is deep.
    preprocessed,  // Small enough that many are kept, and decoded only once.
    encoded,       // Each use decodes the part that it needs, at the scale that it needs.
  };

  void render(const Plan& plan) const;

  const Recipe& recipe_;
  RendererPool& renderers_;
  InputImage image_;
  SampleLabels labels_;
  Plan preprocess_;
  Held held_ = Held::decoded;

  mutable std::mutex mutex_;
  mutable PixelBuffer buffer_;
  mutable ImageView preprocessed_;  // Views buffer_.
  mutable bool lost_transparency_ = false;
};

// The only kind of Partner that is rendered.
class PartnerImage final : public Partner {
 public:
  PartnerImage(std::shared_ptr<const SharedSample> sample, const std::optional<Rect>& tile)
      : Partner(sample->image().name(), sample->image().header().oriented(), tile), sample_(std::move(sample)) {}

  [[nodiscard]] Annotations annotations() const override;
  [[nodiscard]] const SharedSample& sample() const { return *sample_; }

 private:
  std::shared_ptr<const SharedSample> sample_;
};

// Calls `visit` with each paste of an output, those of its partners too.
void for_each_paste(const SampledPlan& sampled, const std::function<void(const Paste&, const SharedSample&)>& visit);

}  // namespace augmill
