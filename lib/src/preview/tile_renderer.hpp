#pragma once

#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "augmill/preview.hpp"
#include "pipeline/output_maker.hpp"
#include "pipeline/paired_image.hpp"
#include "preview/display.hpp"
#include "preview/sheet.hpp"

namespace augmill::preview {

// Shows one input in several states, with its labels drawn on. Its members throw InputError with the cause.
class TileRenderer {
 public:
  using Annotate = std::function<Annotations(const PlannedOutput&)>;

  // The maker and the input outlive it. Without `annotate`, nothing is drawn on.
  TileRenderer(OutputMaker& maker, const InputImage& input, int tile_size, Annotate annotate = {})
      : maker_(maker), input_(input), display_(input), tile_size_(tile_size), annotate_(std::move(annotate)) {}

  // Shows a paired image to the right of every tile. It outlives this.
  void add_pair(const PairedImage& pair) { pairs_.emplace_back(&pair, pair.image()); }

  // The very files that a run would write, decoded again and fitted to a tile.
  TileRow outputs(std::span<const PlannedOutput> planned, const WriteOptions& options);

  // Outputs made at the size of a tile: quicker, where there is no file to match.
  TileRow thumbnails(std::span<const PlannedOutput> planned);
  Tile thumbnail(const PlannedOutput& output, std::string title, std::vector<std::string> notes);

  [[nodiscard]] const std::string& name() const { return input_.name(); }

  // Those of the labels and the samples, so far.
  [[nodiscard]] const std::set<std::string>& warnings() const { return warnings_; }

 private:
  Tile finished(const RenderResult& rendered, const PlannedOutput& output);
  [[nodiscard]] Size tile_size_for(Size size) const;

  OutputMaker& maker_;
  const InputImage& input_;
  Display display_;
  std::vector<std::pair<const PairedImage*, Display>> pairs_;
  int tile_size_;
  Annotate annotate_;
  ClassColors colors_;
  std::set<std::string> warnings_;
};

}  // namespace augmill::preview
