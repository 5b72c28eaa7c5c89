#pragma once

#include <any>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "annotation/annotations.hpp"
#include "augmill/run.hpp"
#include "codec/codec.hpp"
#include "dataset/listing.hpp"
#include "dataset/sample.hpp"

// The reading side of a label format. dataset/writer.hpp has the other, and dataset/formats.cpp lists them all.

namespace augmill {

class Writer;
struct WriteRequest;

enum class LabelKind : std::uint8_t { none, classes, objects, masks };

// What holds for a whole dataset.
struct DatasetInfo {
  std::string_view format = "none";  // Its name in the table of formats.
  LabelKind kind = LabelKind::none;
  Categories categories;
  bool lists_categories = false;        // Otherwise only reading all the labels tells which there are.
  bool has_index = false;               // The labels of many images share a file.
  bool has_masks = false;               // Of classes, with or without objects.
  bool holds_out = true;                // Whether a version 1 recipe augments only `train`.
  bool can_mirror = true;               // Otherwise OUTPUT has the format's standard layout.
  bool is_layered = false;              // Later objects of an image lie on top of earlier ones.
  std::vector<std::string> mask_names;  // What each value of a mask means, where the dataset says.
  MaskColors mask_colors;               // Which of those values a colour stands for.
  std::string legend_warning;           // Why those names are in doubt. Only work that uses them gives it.
  std::vector<ImagePair> pairs;
  std::any native;  // For the format's own writer.
};

// Its members are called from many threads at once.
class Reader {
 public:
  virtual ~Reader() = default;

  // The objects of a sample, without its masks and classes. Throws InputError, naming the file and line.
  [[nodiscard]] virtual Annotations read(const Sample& sample, const EncodedImage& image) const;

  // How many records `read` will find, if that is known without reading them.
  [[nodiscard]] virtual std::optional<std::size_t> count_records(const Sample& /*sample*/) const {
    return std::nullopt;
  }

  // Writes this format again, laid out as INPUT is. It lasts no longer than the reader.
  [[nodiscard]] virtual std::unique_ptr<Writer> mirror(const WriteRequest& request) const;
};

// Files that look like labels or masks, and were not read.
struct UnusedFiles {
  std::vector<std::string> names;
  std::string message;  // Of them all.
  std::string fault;    // Of each, if the dataset is at fault. Empty if another call would read them, or none.
};

struct Dataset {
  DatasetInfo info;
  std::vector<Sample> samples;  // Sorted by name, each with its place in an OUTPUT that mirrors INPUT.
  std::unique_ptr<const Reader> reader = std::make_unique<Reader>();
  std::vector<std::filesystem::path> files;    // Those that were read for the whole dataset, such as data.yaml.
  std::map<std::string, std::string> carried;  // Lists of class names that no format reads, by their path in OUTPUT.
  std::vector<std::string> warnings;
  std::vector<std::string> notices;  // What was found without being told.
  std::vector<UnusedFiles> unused;   // The message of each is among the warnings.
  bool picks_images = false;         // Lists leave images out on purpose, so other labels may lie about.
};

struct ReadRequest {
  const Input& input;  // Its `format` is settled.
  const Recipe& recipe;
  const Listing& listing;               // Of INPUT, without the masks. Empty unless INPUT is a folder.
  const std::filesystem::path& output;  // Never searched. May be empty.
  bool follows_layout = false;  // Whether all that a folder says of itself counts, as it does from version 2 on.
};

// A sample for each image of the listing, or for INPUT itself if it is no folder; and the listing's warnings.
Dataset listed_dataset(const ReadRequest& request);

// For an object whose class id has no name. Throws InputError if the recipe requires names, and otherwise warns.
void report_unnamed(Annotations& annotations, std::string message, bool is_required);

// The frame of labels that do not say how large their image is.
Frame frame_of(const EncodedImage& image, bool stored);

// The frame of labels that do, which settles it if the image is turned. Nothing if the size fits neither way.
std::optional<Frame> frame_of(const EncodedImage& image, bool stored, Size declared);

}  // namespace augmill
