#pragma once

#include <memory>

#include "dataset/dataset.hpp"
#include "loader/sequence_items.hpp"

namespace augmill {

// A caller's sequence as a dataset, all of it in one split unless the recipe has `split`. It gets no sample, unless the
// recipe needs the classes of all images. Throws UsageError, or Interrupted.
Dataset open_sequence(const std::shared_ptr<const SequenceItems>& items, const Recipe& recipe, Split split, int jobs);

}  // namespace augmill
