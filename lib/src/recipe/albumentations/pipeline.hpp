#pragma once

#include <string_view>

#include "recipe/import/draft.hpp"

namespace augmill::albumentations {

bool is_pipeline(const Json& document);

// `text` is what the document was read from. Throws UsageError for a version that is none.
importing::Draft convert_pipeline(const Json& document, std::string_view text, const Location& at);

}  // namespace augmill::albumentations
