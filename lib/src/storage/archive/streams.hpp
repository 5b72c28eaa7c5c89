#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "util/file_range.hpp"

struct z_stream_s;

namespace augmill {

// Returns `count` bytes from `offset`, or fewer at the end.
using ReadPart = std::function<std::string(std::int64_t offset, std::size_t count)>;

// Reads a page at a time, because an archive's headers are small and often adjacent. For one thread.
ReadPart buffered_reader(FileRange file);

// Inflates a stream of any length in constant memory. libdeflate is faster, but needs all of it at once.
class Inflater {
 public:
  enum class Format : std::uint8_t { deflate, gzip };
  using Observer = std::function<void(std::string_view inflated)>;

  // `observer` is given every inflated byte in order, including those that `read_part` skips.
  Inflater(ReadPart compressed, Format format, Observer observer = {});

  // Offsets may not go back before the end of the last read. Throws InputError if the stream is damaged.
  std::string read_part(std::int64_t offset, std::size_t count);

 private:
  void inflate_block(std::size_t size);

  ReadPart compressed_;
  Format format_;
  Observer observer_;
  std::unique_ptr<z_stream_s, void (*)(z_stream_s*)> stream_;
  std::string input_, block_;
  std::int64_t input_end_ = 0, output_end_ = 0;
  bool has_ended_ = false;
};

// A file without a name, for what cannot be read in place. It is created by the first `append`.
class TemporaryFile {
 public:
  [[nodiscard]] std::int64_t size() const { return size_; }

  // Throws EnvironmentError if the file cannot be written.
  void append(std::string_view bytes);

  // From `start` to the present end.
  [[nodiscard]] FileRange range_from(std::int64_t start) const { return {file_, start, size_ - start}; }

 private:
  std::shared_ptr<const Descriptor> file_;
  std::int64_t size_ = 0;
};

}  // namespace augmill
