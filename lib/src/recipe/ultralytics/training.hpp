#pragma once

#include "recipe/import/draft.hpp"

namespace augmill::ultralytics {

// The args.yaml of a training run, a hyp.yaml, or any part of either that sets an augmentation.
bool is_training_file(const Json& document);

// A key that is missing has Ultralytics' default. Throws UsageError for a value of the wrong kind.
importing::Draft convert_training_file(const Json& document, const Location& at);

}  // namespace augmill::ultralytics
