#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "dataset/layout/pattern.hpp"
#include "dataset/reading.hpp"
#include "storage/file_table.hpp"

namespace augmill {

// Where the files of one kind lie, for the images that they belong to. The fields that both patterns have must agree.
struct Layout {
  Pattern images, files;

  // Whether several images are meant to have one file, as with "hazy/{id}_*.png" and "clear/{id}.png".
  [[nodiscard]] bool shares_files() const;
};

// A row of the table of layouts that need no flag.
struct KnownLayout {
  std::string_view dataset;  // What lays its files out like this.
  Role role;                 // Of the files.
  std::string_view images, files;
  std::string_view name{};  // The layer of a mask, or the name of a pair.
  bool is_sparse = false;   // An image may lack the file.
};

// In order of preference.
std::span<const KnownLayout> known_layouts();

struct FilePair {
  File image, file;
};

struct Pairing {
  Layout layout;
  std::vector<FilePair> pairs;  // In the order of the files. A file that fits several images comes several times.
  std::vector<File> orphans;    // Files that lie among the paired ones, and whose image is not there.

  [[nodiscard]] bool is_ambiguous() const;
  [[nodiscard]] std::unordered_set<FileId> image_ids() const;
};

// Pairs by the exact name, or else by one that differs only in letter case or Unicode form, as names from Windows and
// macOS do, or in the leading zeros of a number. A file is never paired with an image of another split.
Pairing pair_files(Layout layout, std::span<const File> images, std::span<const File> files);

// Throws InputError if a file belongs to several images.
void require_one_image(const Pairing& pairing);

// The layout as a user would type it: a field that has only one value is written out.
Layout simplify(const Pairing& pairing);

// Tells quickly that no name of a table can match a pattern.
class NameFilter {
 public:
  explicit NameFilter(std::span<const File> files);
  [[nodiscard]] bool may_match(const Pattern& pattern) const;

 private:
  std::string names_;
};

}  // namespace augmill
