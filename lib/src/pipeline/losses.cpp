#include "pipeline/losses.hpp"

namespace augmill {

std::vector<std::string> lost_metadata(const EncodedImage& input, const RenderResult& rendered) {
  std::vector<std::string> notes;
  if (rendered.lost_transparency && input.options.alpha == Alpha::automatic)
    notes.emplace_back(
        R"(alpha is dropped, and transparent pixels are white, or black behind a white shape; input.alpha "keep" keeps it)");
  if (input.samples.georeferenced)
    notes.emplace_back("GeoTIFF tags are dropped, so the outputs have no place on a map");
  if (input.samples.nodata && !(input.nodata && input.options.output_holds_transparency))
    notes.emplace_back("the output has no no-data tag, so those pixels are ordinary samples in it");
  return notes;
}

}  // namespace augmill
