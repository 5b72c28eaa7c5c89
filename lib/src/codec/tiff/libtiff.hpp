#pragma once

#include <tiffio.h>

#include <cstdint>
#include <string>

#include "util/bytes.hpp"

namespace augmill {

// libtiff's handle on a file in memory. It prints nothing, and keeps the first error for `require`.
class TiffFile {
 public:
  // To read. Throws InputError.
  explicit TiffFile(ByteView file);
  // To replace the contents of `file`.
  TiffFile(Bytes& file, bool big);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile();

  [[nodiscard]] TIFF* get() const { return tiff_; }

  // A tag of the current page, or its default, or else `absent`.
  template <class Value>
  [[nodiscard]] Value field(std::uint32_t tag, Value absent = {}) const {
    TIFFGetFieldDefaulted(tiff_, tag, &absent);
    return absent;
  }

  // Throws InputError, in libtiff's words, unless a call has succeeded.
  void require(bool success) const;

  // Some codecs report damage and then go on, so a decode is sound only if nothing was reported during it.
  void forget_errors() { error_.clear(); }
  [[nodiscard]] bool has_error() const { return !error_.empty(); }

 private:
  struct Callbacks;
  void open(const char* mode);

  ByteView bytes_;
  Bytes* written_ = nullptr;
  std::uint64_t position_ = 0;
  std::string error_;
  TIFF* tiff_ = nullptr;
};

}  // namespace augmill
