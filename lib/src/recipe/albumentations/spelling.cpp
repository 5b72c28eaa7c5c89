// AlbumentationsX has renamed most ranges. The converters ask by the names of 2.0.8.

#include <algorithm>

#include "recipe/albumentations/transform.hpp"

namespace augmill::albumentations {

std::string spelling_in_x(std::string_view transform, std::string_view key) {
  std::string name{key};
  if (key == "limit" && transform.ends_with("Rotate")) return "angle_range";
  if (key == "ensure_safe_range") return "ensure_safe_output";
  if (const std::size_t at = key.find("_limit"); at != std::string_view::npos) return name.replace(at, 6, "_range");
  // Elsewhere, as with Solarize's threshold, the longer name is in other units.
  constexpr std::array<std::string_view, 11> lengthened{
      "ColorJitter", "Sharpen",     "Emboss",           "UnsharpMask", "Defocus",        "SaltAndPepper",
      "XYMasking",   "TimeMasking", "FrequencyMasking", "ISONoise",    "PiecewiseAffine"};
  return std::ranges::find(lengthened, transform) == lengthened.end() ? name : name + "_range";
}

}  // namespace augmill::albumentations
