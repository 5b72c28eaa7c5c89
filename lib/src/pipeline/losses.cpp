#include "pipeline/losses.hpp"

#include <algorithm>

namespace augmill {
namespace {

// As (3, 32, 32) does where the channels are taken to be last.
bool looks_transposed(const EncodedImage& input) {
  const int other_end = input.options.layout == ArrayLayout::channels_last ? input.stored.height : input.stored.width;
  return input.format == Format::npy && other_end <= 4 &&
         std::min(input.samples.channels, std::max(input.stored.width, input.stored.height)) >= 8;
}

}  // namespace

std::vector<std::string> losses_of(const EncodedImage& input, const RenderResult& rendered) {
  std::vector<std::string> warnings;
  const bool was_asked = input.options.depth == BitDepth::eight || input.options.window != IntensityWindow{};
  if (input.type != input.samples.type && !was_asked)
    warnings.emplace_back(R"(16-bit samples are cut to 8 bits; set input.depth to "keep", or to 8 if it is meant)");
  if (rendered.swamped)
    warnings.emplace_back(
        "noise, brightness or contrast swamps samples that fill little of their type's range; lower it, "
        "use the preset deep, or stretch them with input.window");
  if (rendered.lost_transparency)
    warnings.emplace_back(R"(transparency is lost, as it is laid on white; set input.alpha to "keep" to keep it)");
  if (input.samples.georeferenced)
    warnings.emplace_back("GeoTIFF tags are dropped, so the outputs have no place on a map");
  if (input.samples.has_nodata)
    warnings.emplace_back(
        "the no-data value is blended like any other, and its tag is dropped; a NaN would stay a NaN");
  if (looks_transposed(input))
    warnings.emplace_back(
        "an array is read as having many channels and a side of at most 4 pixels; input.layout says which axis the "
        "channels are");
  return warnings;
}

}  // namespace augmill
