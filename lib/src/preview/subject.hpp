#pragma once

#include <memory>
#include <set>
#include <string>

#include "device/renderer.hpp"
#include "labels/picture_labels.hpp"
#include "preview/sheet.hpp"

namespace augmill::preview {

// One picture, to be shown in several states. Its members throw InputError with the cause.
class Subject {
 public:
  // `labels` may be null. It, the renderer and the source's bytes outlive the Subject.
  Subject(const Source& source, const labels::PictureLabels* labels, Renderer& renderer, bool exact, int tile_size);

  // The very files that a run would write, decoded again and fitted to a tile.
  TileRow outputs(std::span<const Drawing> drawings, const WriteOptions& output);

  // The picture after a drawing, made at the size of a tile: quicker, where there is no file to match.
  cv::Mat3b glimpse(const Drawing& drawing);

  // The input, then the picture after each step with the values drawn for it.
  cv::Mat3b steps_sheet(std::string_view name, const Drawing& drawing);

  // Those of the labels, so far.
  [[nodiscard]] const std::set<std::string>& warnings() const { return warnings_; }

 private:
  TileRow render(std::span<const Plan> plans, std::span<const Drawing> drawings, const WriteOptions& output);
  [[nodiscard]] Size tile_size_for(Size size) const;

  Source source_;
  const labels::PictureLabels* labels_;
  Renderer& renderer_;
  bool exact_;
  int tile_size_;
  std::set<std::string> warnings_;
};

}  // namespace augmill::preview
