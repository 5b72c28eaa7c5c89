#pragma once

#include <memory>
#include <set>
#include <string>

#include "device/make_renderer.hpp"
#include "labels/image_labels.hpp"
#include "preview/sheet.hpp"

namespace augmill::preview {

// One image, to be shown in several states. Its members throw InputError with the cause.
class TileRenderer {
 public:
  // `labels` may be null. It, the renderer and the source's bytes outlive the TileRenderer.
  TileRenderer(const EncodedImage& source, const labels::ImageLabels* labels, Renderer& renderer, bool exact,
               int tile_size);

  // The very files that a run would write, decoded again and fitted to a tile.
  TileRow outputs(std::span<const SampledPlan> sampled_plans, const WriteOptions& output);

  // The image after a sampled, made at the size of a tile: quicker, where there is no file to match.
  cv::Mat3b thumbnail(const SampledPlan& sampled);

  // The input, then the image after each step with the values drawn for it.
  cv::Mat3b steps_sheet(std::string_view name, const SampledPlan& sampled);

  // Those of the labels, so far.
  [[nodiscard]] const std::set<std::string>& warnings() const { return warnings_; }

 private:
  TileRow render(std::span<const Plan> plans, std::span<const SampledPlan> sampled_plans, const WriteOptions& output);
  [[nodiscard]] Size tile_size_for(Size size) const;

  EncodedImage source_;
  const labels::ImageLabels* labels_;
  Renderer& renderer_;
  bool exact_;
  int tile_size_;
  std::set<std::string> warnings_;
};

}  // namespace augmill::preview
