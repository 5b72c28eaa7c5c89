#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "storage/workspace.hpp"
#include "util/bytes.hpp"

namespace augmill {

struct OutputFile {
  std::string path;  // From OUTPUT, with "/".
  ByteView bytes;
};

// Writes the files of outputs to their paths. One for each thread. Failures are EnvironmentErrors.
class Sink {
 public:
  // Without a workspace, as in a dry run, it cannot commit. No two threads have the same `worker`.
  Sink(const std::filesystem::path& output, const Workspace* workspace, int worker)
      : output_(output), workspace_(workspace), worker_(worker) {}

  // Writes the files of one output. All are whole before any is visible, and they become visible in order.
  void commit(std::span<const OutputFile> files);

  [[nodiscard]] OutputFolder& folder() { return output_; }

 private:
  OutputFolder output_;
  const Workspace* workspace_;
  int worker_;
};

}  // namespace augmill
