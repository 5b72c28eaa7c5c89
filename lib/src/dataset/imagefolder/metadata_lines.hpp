#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dataset/writer.hpp"

// `datasets` infers the types of a split from its first lines, and refuses splits whose types differ. JSON cannot say
// what an empty list would hold. So a line that shows each type goes first, and if there is none, the first line gets
// a placeholder: a JSON object with a value of the right type for each member that may not show it.

namespace augmill {

// The lines of a shard are written as they are, with the placeholder for `merge_metadata_files`.
void write_metadata_lines(std::vector<std::string> lines, std::string_view placeholder, Shard shard,
                          const Append& append);

void merge_metadata_files(std::span<const File> parts, const Append& append);

}  // namespace augmill
