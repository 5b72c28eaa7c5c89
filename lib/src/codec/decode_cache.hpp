#pragma once

#include <array>
#include <mutex>
#include <optional>

#include "codec/codec.hpp"
#include "util/cache_budget.hpp"

namespace augmill {

// The whole of one image, decoded at each scale that has been asked for. A pixel never depends on the region that is
// decoded, so a crop from here equals a decode of that region. It may be used from many threads at once.
class DecodeCache {
 public:
  // A crop has the stride of the whole image, and a longer stride would send a warp to a kernel that rounds otherwise.
  static constexpr int widest = 16000;

  explicit DecodeCache(CacheBudget& budget) : budget_(budget) {}

  struct Decoded {
    Pixels pixels;  // Other outputs share them, so they must not be written to.
    bool lost_transparency = false;
  };

  // Nothing if the budget has no room, or if the image is damaged: the damage may lie outside the window.
  [[nodiscard]] std::optional<Decoded> crop(const EncodedImage& source, const DecodeRegion& window, Decoder& decoder);

 private:
  struct Scale {
    CacheBudget::Reservation reservation;
    PixelBuffer buffer;
    Decoded decoded;
  };

  CacheBudget& budget_;
  std::mutex mutex_;
  std::array<Scale, 8> scales_;  // From 1/8 to 8/8.
  bool is_damaged_ = false;
};

}  // namespace augmill
