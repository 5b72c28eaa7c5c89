#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>

#include "augmill/options.hpp"
#include "codec/decode_cache.hpp"
#include "cpu/renderer.hpp"
#include "storage/file_table.hpp"

namespace augmill {

// An image that outputs are made of: a file in memory whose header has been read, or a caller's pixels.
class InputImage {
 public:
  // Throws InputError with the cause.
  InputImage(std::string name, File file, const ReadOptions& options, std::int64_t max_pixels);

  // `image` has samples that a file may have. With `Alpha::keep` or `data`, the last of 2 or 4 channels is alpha.
  InputImage(std::string name, const cv::Mat& image, const ReadOptions& options);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const EncodedImage& header() const { return header_; }  // Without bytes, for a caller's pixels.
  [[nodiscard]] std::uint64_t hash() const { return hash_; }            // Of the file.
  [[nodiscard]] ImageSource source() const;  // May decode the image, and so throw InputError.

  // From now on, what is decoded through `source` is kept: a deep image always, and any other while there is room.
  void cache_pixels(CacheBudget& budget) { header_.cache = &cache_.emplace(budget); }

  // A part of the EXIF-oriented image. The first call decodes all of it, and any thread may make it.
  // Throws InputError.
  [[nodiscard]] Image crop(Rect rect) const;

  // The same pixels. Of a large TIFF it decodes only that part, and so finds only the damage there.
  [[nodiscard]] Image tile(Rect rect) const;

  // Whether that decoding has dropped an alpha channel that was in use. Valid only after `crop`.
  [[nodiscard]] bool lost_transparency() const { return lost_transparency_; }

  // Whether the file's bytes give any other reader the very image that was read from them.
  [[nodiscard]] bool is_read_as_stored() const;

 private:
  void decode() const;
  void hold(const Image& image) const;

  std::string name_;
  std::unique_ptr<std::uint8_t[]> memory_;  // NOLINT(*-avoid-c-arrays): a vector would clear it first.
  ByteView file_;
  EncodedImage header_;  // Views memory_, as file_ does.
  std::uint64_t hash_ = 0;
  std::optional<DecodeCache> cache_;

  mutable std::mutex mutex_;
  mutable PixelBuffer buffer_;
  mutable std::optional<Image> decoded_;  // May view buffer_.
  mutable bool lost_transparency_ = false;
  mutable std::string damage_;
};

}  // namespace augmill
