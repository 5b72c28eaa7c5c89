#pragma once

#include <string>
#include <vector>

#include "dataset/dataset.hpp"
#include "dataset/reading.hpp"
#include "dataset/writer.hpp"

// Text files with a line for each of some images: VOC's image sets, Darknet's train.txt, a val.txt beside class
// folders.

namespace augmill {

// Claims the lists, and gives their images the split that a list is named for, and the class that a line may add.
// Where there is a list for train, an image that is in no list is left out: it may belong to the test set.
void read_image_lists(Reading& reading);

// Writes a list again, with a line for each output. `path` is the list's own, or that of a shard's part.
void write_image_list(const ImageList& list, const std::string& path, const CompletedOutputs& outputs,
                      const WriteFile& write);

}  // namespace augmill
