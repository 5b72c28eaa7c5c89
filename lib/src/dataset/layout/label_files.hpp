#pragma once

#include <span>
#include <unordered_set>
#include <utility>
#include <vector>

#include "dataset/formats.hpp"
#include "dataset/layout/layouts.hpp"
#include "dataset/reading.hpp"

namespace augmill {

class Companions;

// Finds the files of objects, classes or captions, and opens them with their format.
class LabelFiles {
 public:
  // The files of one format that one layout pairs with images.
  struct Set {
    Pairing pairing;
    const DatasetFormat* format;  // Null if the files are empty, or of no format that augmill reads.
    bool is_blank;
  };

  // Finds the index files, and the files that a flag or a known layout pairs with an image. Throws UsageError.
  explicit LabelFiles(Reading& reading);

  // Pairs the label files that are left with the images of folders that have none.
  void infer();

  // Chooses one format, and claims and opens its files. Those of other formats stay unclaimed.
  const DatasetFormat& open(const Companions& companions);

  [[nodiscard]] bool has_own_file(File image) const { return labelled_.contains(image.id()); }
  [[nodiscard]] bool has_index() const { return !indexes_.empty(); }

  // After `open`, those that were read.
  [[nodiscard]] std::span<const Set> sets() const { return sets_; }

 private:
  void take_given();
  void take_known();
  void find_indexes(std::span<const File> files);
  void add(const Pairing& pairing);
  void forget_other_images();
  [[nodiscard]] Set detect(Pairing pairing) const;
  [[nodiscard]] std::vector<File> unpaired() const;
  [[nodiscard]] const DatasetFormat* choose_format() const;
  void attach(const DatasetFormat& format);

  Reading& reading_;
  std::vector<File> candidates_;  // Files with the extension of a format that has one for each image.
  std::vector<Set> sets_;
  std::vector<std::pair<File, const DatasetFormat*>> indexes_;
  std::unordered_set<FileId> paired_, labelled_;
};

}  // namespace augmill
