#pragma once

#include "dataset/dataset.hpp"

namespace augmill {

// Leaves out, with a warning, each TIFF, BMP or .npy whose name but for the extension is another image's. Such a file
// is an export's original or Ultralytics' cache, and where the two would be written to one file, it stops no run.
void leave_out_namesakes(Dataset& dataset);

}  // namespace augmill
