#include "pipeline/losses.hpp"

namespace augmill {

std::vector<std::string> lost_metadata(const EncodedImage& input, const RenderResult& rendered) {
  std::vector<std::string> notes;
  if (rendered.lost_transparency && input.options.alpha == Alpha::automatic)
    notes.emplace_back(
        "alpha is dropped, and transparent pixels become white, or black behind a white shape; to keep alpha, set "
        "input.alpha to \"keep\"");
  if (input.samples.georeferenced) notes.emplace_back("GeoTIFF tags are dropped, so the outputs are not georeferenced");
  if (input.samples.nodata && !(input.nodata && input.options.output_holds_transparency))
    notes.emplace_back("the output has no no-data tag, so no-data pixels become ordinary samples");
  return notes;
}

}  // namespace augmill
