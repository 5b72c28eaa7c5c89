#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace augmill {

// What follows the stem that an image and its mask share, before the extension.
struct Suffixes {
  std::string image, mask;
  auto operator<=>(const Suffixes&) const = default;

  // The name of an image's mask, without its extension. Nothing if the image lacks its suffix.
  [[nodiscard]] std::optional<std::string> mask_stem(std::string_view image_name) const;

  // As flags.
  [[nodiscard]] std::string words() const;
};

// The suffixes that give a mask to nearly all the images, among those that fit what is `given`. Names are relative to
// their folders. Throws UsageError, with the candidates, if there are several.
std::optional<Suffixes> infer_suffixes(std::span<const std::string> images, std::span<const std::string> masks,
                                       const Suffixes& given);

}  // namespace augmill
