#include "codec/tiff/libtiff.hpp"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <memory>
#include <new>
#include <string_view>

#include "augmill/error.hpp"
#include "util/string_escape.hpp"

namespace augmill {

struct TiffFile::Callbacks {
  static TiffFile& of(void* handle) { return *static_cast<TiffFile*>(handle); }

  static tmsize_t read(thandle_t handle, void* target, tmsize_t wanted) {
    TiffFile& file = of(handle);
    const ByteView rest = file.bytes_.subspan(std::min<std::uint64_t>(file.position_, file.bytes_.size()));
    const tmsize_t count = std::min<tmsize_t>(wanted, std::ssize(rest));
    std::copy_n(rest.begin(), count, static_cast<std::uint8_t*>(target));
    file.position_ += count;
    return count;
  }

  static tmsize_t write(thandle_t handle, void* source, tmsize_t count) {
    TiffFile& file = of(handle);
    Bytes& bytes = *file.written_;
    try {
      bytes.resize(std::max<std::uint64_t>(bytes.size(), file.position_ + count));
    } catch (const std::bad_alloc&) {
      return -1;
    }
    std::copy_n(static_cast<const std::uint8_t*>(source), count, bytes.data() + file.position_);
    file.position_ += count;
    file.bytes_ = bytes;
    return count;
  }

  static toff_t seek(thandle_t handle, toff_t offset, int origin) {
    TiffFile& file = of(handle);
    if (origin == SEEK_CUR) offset += file.position_;
    if (origin == SEEK_END) offset += file.bytes_.size();
    return file.position_ = offset;
  }

  static toff_t size(thandle_t handle) { return of(handle).bytes_.size(); }
  static int close(thandle_t /*handle*/) { return 0; }

  // So that strips are decoded where they lie. libtiff does not write to a mapped file.
  static int map(thandle_t handle, void** base, toff_t* length) {
    *base = const_cast<std::uint8_t*>(of(handle).bytes_.data());  // NOLINT(*-const-cast)
    *length = size(handle);
    return 1;
  }

  [[gnu::format(printf, 4, 0)]] static int on_error(TIFF* /*tiff*/, void* handle, const char* /*module*/,
                                                    const char* format, va_list values) {
    std::array<char, 200> text{};
    if (!of(handle).has_error() && std::vsnprintf(text.data(), text.size(), format, values) > 0)
      of(handle).error_ = text.data();
    return 1;
  }

  // libjpeg and the fax decoders only warn of damaged data, and make up the pixels.
  [[gnu::format(printf, 4, 0)]] static int on_warning(TIFF* tiff, void* handle, const char* module, const char* format,
                                                      va_list values) {
    const std::string_view from = module == nullptr ? "" : module;
    return from == "JPEGLib" || from.starts_with("Fax") ? on_error(tiff, handle, module, format, values) : 1;
  }
};

TiffFile::TiffFile(ByteView file) : bytes_(file) { open("r"); }

TiffFile::TiffFile(Bytes& file, bool big) : written_(&file) {
  file.clear();
  open(big ? "wl8" : "wl");
}

TiffFile::~TiffFile() { TIFFCleanup(tiff_); }

void TiffFile::open(const char* mode) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options{TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree};
  if (!options) throw std::bad_alloc{};
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), Callbacks::on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), Callbacks::on_warning, this);
  tiff_ = TIFFClientOpenExt("the file", mode, this, Callbacks::read, Callbacks::write, Callbacks::seek,
                            Callbacks::close, Callbacks::size, Callbacks::map, nullptr, options.get());
  require(tiff_ != nullptr);
}

void TiffFile::require(bool success) const {
  if (success) return;
  throw InputError{(written_ == nullptr ? "corrupt or truncated TIFF: " : "cannot encode the TIFF: ") +
                   (has_error() ? printable(error_) : "its data does not match its tags")};
}

}  // namespace augmill
