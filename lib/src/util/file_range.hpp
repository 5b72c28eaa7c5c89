#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "augmill/error.hpp"
#include "util/descriptor.hpp"

namespace augmill {

// An open file, or a part of one. It has no position, so threads and forked processes may read it at once.
// All its functions throw InputError with the cause alone.
class FileRange {
 public:
  // Opens a regular file. Never blocks on a FIFO or a device.
  explicit FileRange(const std::filesystem::path& file);
  FileRange(std::shared_ptr<const Descriptor> file, std::int64_t start, std::int64_t size)
      : file_(std::move(file)), start_(start), size_(size) {}

  [[nodiscard]] std::int64_t size() const { return size_; }

  // Whether the file stays open without this range, so that keeping the range costs no descriptor.
  [[nodiscard]] bool shares_file() const { return file_.use_count() > 1; }

  // Throws if the part does not lie within this range.
  [[nodiscard]] FileRange part(std::int64_t offset, std::int64_t size) const;

  // Fills `bytes` from the start of the range.
  void read(std::span<std::byte> bytes) const;

  // Returns fewer bytes only at the end of the range.
  [[nodiscard]] std::string read_part(std::int64_t offset, std::size_t count) const;

 private:
  void read_at(std::int64_t offset, std::span<std::byte> bytes) const;

  std::shared_ptr<const Descriptor> file_;
  std::int64_t start_ = 0, size_ = 0;
};

// For an error number of the system.
InputError read_failure(int code);

// Throws InputError, with the cause alone, if a file of this size may not be read into memory.
void require_size_within(std::int64_t size, std::int64_t max_bytes);

}  // namespace augmill
