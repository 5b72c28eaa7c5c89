#pragma once

#include "preview/tile_renderer.hpp"

namespace augmill::preview {

// The input, then the image after each step with the values drawn for it. Throws InputError.
TileRow step_tiles(TileRenderer& renderer, const PlannedOutput& output);

// The same without labels, as a file in the format of `options.file`.
Bytes make_steps_sheet(const Recipe& recipe, const InputImage& input, const PlannedOutput& output,
                       const PreviewOptions& options);

}  // namespace augmill::preview
