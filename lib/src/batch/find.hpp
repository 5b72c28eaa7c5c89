#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "augmill/options.hpp"

namespace augmill {

struct FoundImages {
  std::vector<std::string> names;  // Relative to the folder, with "/", sorted. Unreadable ones fail when they are read.
  std::vector<std::string> warnings;
};

inline constexpr std::size_t all_images = std::numeric_limits<std::size_t>::max();

// Searches recursively, by extension, through symbolic links; never in hidden folders or in `output`.
// A caller that needs only a few images says how many are `enough`: no folder is entered once that many are found.
FoundImages find_images(const std::filesystem::path& folder, const std::filesystem::path& output,
                        std::size_t enough = all_images);

// The last extension of a name, with its dot. Empty if it has none.
std::string_view extension_of(std::string_view name);

// What the extension says, in any case. Nothing if it is not that of an image that augmill reads.
std::optional<OutputFormat> format_by_name(std::string_view name);

}  // namespace augmill
