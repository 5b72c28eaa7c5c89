#include "codec/decode_cache.hpp"

#include <utility>

#include "augmill/error.hpp"

namespace augmill {

std::optional<DecodeCache::Decoded> DecodeCache::crop(const EncodedImage& source, const DecodeRegion& window,
                                                      Decoder& decoder) {
  const std::scoped_lock lock{mutex_};
  Scale& scale = scales_.at(window.scale_num - 1);
  if (!scale.reservation) {
    const Size size = scaled_size(source.stored, window.scale_num);
    if (is_damaged_ || size.width > widest) return std::nullopt;
    Scale fresh{budget_.reserve(4 * size.area())};
    if (!fresh.reservation) return std::nullopt;
    try {
      fresh.decoded.pixels = decoder.decode(source, {window.scale_num, whole(size), window.reduction}, fresh.buffer);
    } catch (const InputError&) {
      is_damaged_ = true;
      return std::nullopt;
    }
    fresh.decoded.lost_transparency = decoder.lost_transparency();
    scale = std::move(fresh);
  }
  return Decoded{scale.decoded.pixels.crop(window.region), scale.decoded.lost_transparency};
}

}  // namespace augmill
