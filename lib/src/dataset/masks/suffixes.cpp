#include "dataset/masks/suffixes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "augmill/error.hpp"
#include "dataset/names.hpp"
#include "util/join.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

constexpr std::string_view separators = "_-. ";

// A separator and a word. A number would be what tells two images apart.
bool is_suffix(std::string_view text) {
  const auto is_letter = [](char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; };
  return text.empty() || (text.size() > 1 && separators.find(text[0]) != std::string_view::npos && is_letter(text[1]));
}

// With each of the masks that share the longest stem with the image.
void add_candidates(std::string_view image, const std::set<std::string_view>& masks, std::set<Suffixes>& candidates) {
  for (std::size_t end = image.size(); end > 0 && end != std::string_view::npos;
       end = image.find_last_of(separators, end - 1)) {
    const std::string_view stem = image.substr(0, end);
    if (!is_suffix(image.substr(end))) return;
    bool is_shared = false;
    for (auto mask = masks.lower_bound(stem); mask != masks.end() && mask->starts_with(stem); ++mask)
      if (is_suffix(mask->substr(end))) {
        candidates.insert({std::string{image.substr(end)}, std::string{mask->substr(end)}});
        is_shared = true;
      }
    if (is_shared) return;
  }
}

}  // namespace

std::optional<std::string> Suffixes::mask_stem(std::string_view image_name) const {
  const std::string_view stem = without_extension(image_name);
  if (!stem.ends_with(image)) return std::nullopt;
  return fmt::format("{}{}", stem.substr(0, stem.size() - image.size()), mask);
}

std::string Suffixes::words() const {
  const auto flag = [](std::string_view name, const std::string& text) {
    return text.empty() ? "" : fmt::format("--{}-suffix={}", name, shell_word(text));
  };
  return flag("image", image) + (image.empty() || mask.empty() ? "" : " ") + flag("mask", mask);
}

std::optional<Suffixes> infer_suffixes(std::span<const std::string> images, std::span<const std::string> masks,
                                       const Suffixes& given) {
  constexpr std::size_t probes = 16, most_candidates = 32;
  std::set<std::string_view> stems;
  for (const std::string& mask : masks) stems.insert(without_extension(last_part(mask)));
  std::set<Suffixes> candidates;
  for (std::size_t index = 0; index < images.size() && candidates.size() < most_candidates;
       index += 1 + images.size() / probes)
    add_candidates(without_extension(last_part(images[index])), stems, candidates);

  std::erase_if(candidates, [&](const Suffixes& suffixes) {
    if ((!given.image.empty() && suffixes.image != given.image) || (!given.mask.empty() && suffixes.mask != given.mask))
      return true;
    const auto paired = std::ranges::count_if(images, [&](const std::string& image) {
      return stems.contains(suffixes.mask_stem(last_part(image)).value_or("/"));
    });
    return paired * 3 < std::ssize(images) * 2;
  });
  if (candidates.size() > 1)
    throw UsageError{"the masks could be paired with the images in several ways; choose one" +
                     join(candidates, "", [](const Suffixes& suffixes) { return "\n  give " + suffixes.words(); })};
  return candidates.empty() ? std::nullopt : std::optional{*candidates.begin()};
}

}  // namespace augmill
