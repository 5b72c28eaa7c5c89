#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "augmill/diagnostic.hpp"
#include "augmill/input.hpp"
#include "dataset/dataset.hpp"
#include "dataset/formats.hpp"
#include "dataset/image_index.hpp"
#include "dataset/open.hpp"
#include "storage/file_table.hpp"

namespace augmill {

struct DataYaml;

// What a file of INPUT turned out to be. One that is still unclaimed at the end is harmless, or refuses the run.
enum class Role : std::uint8_t {
  unclaimed,
  image,
  annotation,
  mask,
  pair,
  config,
  list,      // A public dataset's list of images, whose further columns hold no coordinates.
  harmless,  // Nothing is lost by leaving it out.
  ignored,   // The user, or the dataset's own lists, left it out.
};

inline bool is_used(Role role) { return role != Role::unclaimed && role != Role::harmless && role != Role::ignored; }

class Claims {
 public:
  void claim(File file, Role role);
  [[nodiscard]] Role role(File file) const { return file.id() < roles_.size() ? roles_[file.id()] : Role::unclaimed; }

 private:
  std::vector<Role> roles_;
};

// A dataset while it is being opened: INPUT's files, what each was claimed as, and what has been read so far.
struct Reading {
  const Input& input;
  const OpenOptions& options;
  FileTable& files;
  Dataset dataset;
  Claims claims;
  Input retry = input;  // The input with the flags that would end each refusal so far.
  bool can_retry = true;

  File input_file;  // INPUT, unless that is a folder.
  std::shared_ptr<const DataYaml> data_yaml;
  ImageIndex images;                    // The samples, before an index file or a list leaves any out.
  ImageIndex left_out;                  // Images that were ignored. Labels that name one of them are left out too.
  std::map<FileId, Split> split_lists;  // Lists of images that a configuration file gives a split.
  bool is_own_output = false;           // INPUT has a manifest of augmill.
  bool picks_images = false;            // The user chose the images, so others may lie about.
  bool lists_images = false;            // A data.yaml says which images are samples, by giving them a record.
  bool lists_classes = false;           // The lists of images are the only labels.
  bool lists_masks = false;             // A table names the mask of each image.
  bool has_metadata = false;            // INPUT is a Hugging Face image folder.
  bool lists_companions = false;        // Its metadata names the masks and pairs, so none is found by its name.
  bool states_splits = false;           // A file says which split each image is in, and not only the folders.

  // Sorted by name.
  [[nodiscard]] std::vector<File> claimed_as(Role role) const;

  // The format that the user or a data.yaml asks for. Null if it is to be detected.
  [[nodiscard]] const DatasetFormat* format_asked() const;

  // Whether the user named the labels to read, so that others are a second copy.
  [[nodiscard]] bool chooses_labels() const;

  // Reports files that were left out although nothing is wrong: "left out 3 images that ..., such as a.jpg".
  void note_left_out(std::span<const File> left, std::string_view noun, std::string_view why);

  // The same for label files or masks whose images are not there. `inspect` lists each as a problem.
  void report_orphans(std::span<const File> orphans, std::string_view noun);

  // Records a reason to refuse the run. Opening goes on, so that one message and one command cover all reasons.
  void refuse(Diagnostic reason);

  // The same if no flag gives the right result, so that no command is printed.
  void refuse_without_retry(Diagnostic reason);

  // The same for files that `--ignore` would leave out. `reason.file` becomes the first of them.
  void refuse_files(std::span<const File> unexplained, Diagnostic reason);

  // Leaves out the samples that `is_left_out` picks, and returns their images.
  std::vector<File> remove_samples(const std::function<bool(const Sample&)>& is_left_out);
};

// Returns "1 image" or "3 images".
std::string count_of(std::size_t count, std::string_view noun);

}  // namespace augmill
