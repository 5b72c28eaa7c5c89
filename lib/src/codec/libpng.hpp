#pragma once

#include <png.h>

#include "codec/error_trap.hpp"
#include "util/bytes.hpp"

// libpng's state for one file in memory. Every libpng call that can fail belongs inside `call`, which turns its errors
// into InputErrors; see ErrorTrap for the one rule.
//   PngReader reader(file);
//   reader.call([&] { png_read_info(reader.png(), reader.info()); });

namespace augmill {

class PngState : public ErrorTrap {
 public:
  PngState(const PngState&) = delete;
  PngState& operator=(const PngState&) = delete;

  [[nodiscard]] png_structp png() const { return png_; }
  [[nodiscard]] png_infop info() const { return info_; }

 private:
  friend class PngReader;
  friend class PngWriter;
  PngState() = default;
  ~PngState() = default;

  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
};

// Reads IHDR, PLTE, tRNS and IDAT, and passes over all other chunks, damaged or not. Sets no transformation.
class PngReader : public PngState {
 public:
  explicit PngReader(ByteView file);
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader();

 private:
  ByteView unread_;
};

// Replaces the contents of `file`. Compression is set for speed; the caller may choose the filter.
class PngWriter : public PngState {
 public:
  explicit PngWriter(Bytes& file);
  PngWriter(const PngWriter&) = delete;
  PngWriter& operator=(const PngWriter&) = delete;
  ~PngWriter();
};

}  // namespace augmill
