#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace augmill {

// The files under a folder. Names are relative to it, with "/", and sorted.
struct Listing {
  std::vector<std::string> images;  // Unreadable ones fail when they are read.
  std::vector<std::string> unread;  // Images in formats that augmill does not read.
  std::vector<std::string> others;  // Those whose extension is that of some format's labels.
  std::vector<std::string> warnings;
};

// Whether the extension is that of an image format that augmill does not read.
bool is_unread_format(std::string_view name);

inline constexpr std::size_t all_images = std::numeric_limits<std::size_t>::max();

// Searches recursively, by extension, through symbolic links; never in hidden folders or in `output`.
// A caller that needs only a few images says how many are `enough`: no folder is entered once that many are found.
Listing list_folder(const std::filesystem::path& folder, const std::filesystem::path& output,
                    std::size_t enough = all_images);

}  // namespace augmill
