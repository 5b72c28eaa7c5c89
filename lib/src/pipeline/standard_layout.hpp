#pragma once

#include <span>

#include "dataset/writer.hpp"

namespace augmill {

// Has the writer place each sample by its name without INPUT's own folders. Where two would then meet, as
// train/1.jpg and val/1.jpg do in one folder, they keep those folders in their names: train_1.jpg and val_1.jpg.
void place_samples(std::span<Sample> samples, const Writer& writer);

}  // namespace augmill
