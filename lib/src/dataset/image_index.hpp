#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "dataset/sample.hpp"
#include "storage/file_table.hpp"

namespace augmill {

// Finds the images that a path in a label file or a list may mean. The path may lack its extension, differ in letter
// case or Unicode form, or come from another machine. Results are positions in `images()`.
class ImageIndex {
 public:
  using Found = std::span<const std::uint32_t>;

  // The images are sorted by name. The index is built on its first use, so only one thread may use it.
  ImageIndex() = default;
  explicit ImageIndex(std::vector<File> images) : images_(std::move(images)) {}

  [[nodiscard]] const std::vector<File>& images() const { return images_; }

  // Tries `path` from `folder`, then from INPUT, and then as the end of a name. `folder` is empty, or ends in "/".
  [[nodiscard]] Found find(std::string_view path, std::string_view folder = {}) const;

  // The images that share the longest end with `path`, even if that is only the file's name.
  [[nodiscard]] Found find_by_suffix(std::string_view path) const;

  // Of several images, the one in `split`, and then the one nearest to the file that names it. Nothing for a tie.
  [[nodiscard]] std::optional<std::uint32_t> choose(Found found, std::string_view file,
                                                    std::optional<Split> split) const;

 private:
  void build() const;
  [[nodiscard]] Found find_end(std::string_view end, bool is_whole) const;

  std::vector<File> images_;
  mutable std::vector<std::string> keys_;  // Each folded name, with and without its extension: reversed, and sorted.
  mutable std::vector<std::uint32_t> positions_;  // Of each key, and then 0, 1, 2 and so on.
  mutable std::unordered_set<std::string> folder_names_;
};

}  // namespace augmill
