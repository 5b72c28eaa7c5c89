// A folder of label files, which is opened as a run would: Darknet's lists and obj.data, lists of classes, image sets,
// and the account of what is left over. In the input, each file is a line ">NAME" and then its text.

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <string>

#include "augmill/error.hpp"
#include "dataset/open.hpp"
#include "fuzz.hpp"

using namespace augmill;
namespace fs = std::filesystem;

namespace {

constexpr std::array image_names{"images/a.jpg", "obj_train_data/b.jpg", "obj_valid_data/c.jpg"};

// No data.yaml, whose paths may lead anywhere on the machine.
constexpr auto label_names = std::to_array<std::string_view>(
    {"obj.data", "obj.names", "train.txt", "valid.txt", "classes.txt", "labelmap.txt", "notes.json", "labels.csv",
     "labels/a.txt", "labels/A.TXT", "labels/z.txt", "labels/classes.txt", "obj_train_data/b.txt",
     "obj_valid_data/c.txt", "labelTxt/a.txt", "images/a.json", "images/a.xml", "ImageSets/Main/val.txt", "set.json"});

class Folder {
 public:
  explicit Folder(std::string_view text) {
    for (const char* name : image_names) write(name, "");  // Opening reads no image.
    while (text.starts_with('>')) {
      const std::size_t start = std::min(text.find('\n'), text.size());
      const std::size_t end = std::min(text.find("\n>", start), text.size());
      if (const auto name = text.substr(1, start - 1); std::ranges::count(label_names, name) > 0)
        write(name, start < end ? text.substr(start + 1, end - start - 1) : "");
      text.remove_prefix(std::min(end + 1, text.size()));
    }
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(root_.parent_path(), ignored);
  }

  [[nodiscard]] const fs::path& root() const { return root_; }

 private:
  void write(std::string_view name, std::string_view text) const {
    fs::create_directories((root_ / name).parent_path());
    std::ofstream{root_ / name, std::ios::binary} << text;
  }

  // Detection looks beside INPUT too.
  fs::path root_ = fs::temp_directory_path() / ("augmill-fuzz-" + std::to_string(getpid())) / "in";
};

void read_all(const Input& input) try {
  static const Recipe recipe = parse_recipe(R"({"version": 2})");
  const Dataset dataset = open_dataset(input, recipe, {.requires_labels = false});
  require(std::ranges::is_sorted(dataset.samples, {}, &Sample::name), "samples are sorted");
  for (const UnusedFiles& unused : dataset.unused)
    require(std::ranges::count(dataset.warnings, unused.message) > 0, "unused files earn a warning");
  for (const Sample& sample : dataset.samples) std::ignore = dataset.reader->read(sample, {.stored = {64, 48}});
} catch (const UsageError&) {
  return;
} catch (const InputError&) {
  return;
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const Folder folder{as_text(data, size)};
  for (const char* format : {"yolo", "auto"}) read_all({.path = folder.root(), .format = format});
  return 0;
}
