#include "storage/sink.hpp"

#include <fmt/core.h>

#include <list>

namespace augmill {

// Staging them all first means that a full disk cannot part an image from its labels.
void Sink::commit(std::span<const OutputFile> files) {
  std::list<StagedFile> staged;
  for (const OutputFile& file : files)
    staged.emplace_back(*workspace_, fmt::format("{}.{}", worker_, staged.size()), file.path).append(file.bytes);
  for (StagedFile& file : staged) file.publish(output_);
}

}  // namespace augmill
