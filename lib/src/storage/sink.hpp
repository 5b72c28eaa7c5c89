#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "storage/workspace.hpp"
#include "util/bytes.hpp"

namespace augmill {

struct OutputFile {
  std::string path;  // From OUTPUT, with "/".
  ByteView bytes;
};

// Where the files of outputs go. One for each thread. Failures are EnvironmentErrors.
class Sink {
 public:
  virtual ~Sink() = default;

  // Writes the files of one output. All are whole before any is visible, and they become visible in order.
  virtual void commit(std::span<const OutputFile> files) = 0;

  // Nothing if there is no such file, or it cannot be read.
  virtual std::optional<std::uint64_t> hash(const std::string& path) = 0;

  // Does nothing if there is no such file.
  virtual void remove(const std::string& path) = 0;
};

// Writes each file to its path in a folder.
class FolderSink final : public Sink {
 public:
  // Without a workspace, as in a dry run, it cannot commit. No two threads have the same `worker`.
  FolderSink(const std::filesystem::path& output, const Workspace* workspace, int worker)
      : output_(output), workspace_(workspace), worker_(worker) {}

  void commit(std::span<const OutputFile> files) override;
  std::optional<std::uint64_t> hash(const std::string& path) override { return output_.hash(path); }
  void remove(const std::string& path) override { output_.remove(path); }

 private:
  OutputFolder output_;
  const Workspace* workspace_;
  int worker_;
};

}  // namespace augmill
