#pragma once

#include <any>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "annotation/annotations.hpp"
#include "augmill/diagnostic.hpp"
#include "augmill/run.hpp"
#include "codec/codec.hpp"
#include "dataset/sample.hpp"
#include "storage/file_table.hpp"

// A dataset that has been opened. dataset/writer.hpp has the writing side, and dataset/formats.hpp lists the formats.

namespace augmill {

class Writer;
struct DatasetPart;
struct WriteRequest;

enum class LabelKind : std::uint8_t { none, classes, objects, masks, captions };

// What the labels of some images hold. A format whose records must all have the same fields needs to know it at first.
struct LabelContents {
  bool objects = false, polygons = false, keypoints = false, crowds = false, scores = false;
  bool several_classes = false, weights = false;

  LabelContents& operator|=(const LabelContents& other);
};

// What holds for a whole dataset.
struct DatasetInfo {
  std::string_view format = "none";  // Its name in the table of formats.
  LabelKind kind = LabelKind::none;
  Categories categories;
  bool lists_categories = false;           // Otherwise only reading all the labels tells which there are.
  bool has_index = false;                  // The labels of many images share a file.
  bool has_masks = false;                  // Of classes, with or without objects.
  bool has_captions = false;               // With or without other labels.
  bool keeps_layout = true;                // Otherwise OUTPUT has the format's standard layout.
  bool is_layered = false;                 // Later objects of an image lie on top of earlier ones.
  std::optional<Diagnostic> class_doubt;   // The folders could name other classes. Work that uses classes is refused.
  std::optional<Diagnostic> format_doubt;  // Joined datasets fit no one format. A run without --to is refused.
  int channels = 0;                        // How many bands of data each image has, where the dataset says.
  std::vector<ImagePair> pairs;
  std::map<Split, LabelContents> contents;  // Planning fills it in.
  std::any native;                          // For the format's own writer.

  // What the values of the masks mean. Never null.
  std::shared_ptr<const MaskLegend> legend = std::make_shared<const MaskLegend>();
};

// Its members are called from many threads at once.
class Reader {
 public:
  virtual ~Reader() = default;

  // The objects of a sample, without its masks and classes. Throws InputError, naming the file and line.
  [[nodiscard]] virtual Annotations read(const Sample& sample, const EncodedImage& image) const;

  // Where one request gives both a sample's image and its labels, no second request is made while the result lives.
  // Such a reader may also give the sample's classes in `read`. Throws InputError.
  [[nodiscard]] virtual std::shared_ptr<const void> hold(const Sample& /*sample*/) const { return nullptr; }

  // How many records `read` will find, if that is known without reading them.
  [[nodiscard]] virtual std::optional<std::size_t> count_records(const Sample& /*sample*/) const {
    return std::nullopt;
  }

  // The fields with coordinates that `read` does not read. With a file for each image, it looks at a few of them.
  [[nodiscard]] virtual std::vector<UnmovableField> unmovable_fields(std::span<const Sample> /*samples*/) const {
    return {};
  }

  // Why keypoints that do not pair cannot be mirrored, if the format has no flip_idx.
  [[nodiscard]] virtual std::optional<Diagnostic> refuse_mirror() const { return std::nullopt; }

  // Writes this format again, laid out as INPUT is. It lasts no longer than the reader.
  [[nodiscard]] virtual std::unique_ptr<Writer> same_layout_writer(const WriteRequest& request) const;
};

// A text file with a line for each of some images, such as val.txt. OUTPUT gets it with a line for each output.
struct ImageList {
  struct Line {
    std::optional<std::string> folder;  // As it was typed. Without it, the line has the output's whole path.
    bool has_extension = true;
    std::string rest;  // What follows the name, such as VOC's " -1".
  };

  std::string path;            // In OUTPUT.
  std::optional<Split> split;  // If an image is a sample of several splits, the one that is meant.
  std::multimap<FileId, Line> lines;
};

struct Dataset {
  std::shared_ptr<const FileTable> files;                 // Every File of the dataset is one of these, or of a part's.
  std::vector<std::shared_ptr<const DatasetPart>> parts;  // The datasets that were joined, if there are several.
  std::vector<File> used;                                 // Those that it reads.
  std::vector<File> manifests;                            // Of the runs that wrote INPUT, or parts of it.
  DatasetInfo info;
  std::vector<Sample> samples;  // Sorted by name, each with its place in an OUTPUT that mirrors INPUT.
  std::unique_ptr<const Reader> reader = std::make_unique<Reader>();
  std::map<std::uint64_t, ClassWeights> weights;  // By Sample::image_key: the soft labels of mixed images.
  // A mirrored OUTPUT gets these again. In any other layout, the format's writer says what they say.
  std::vector<ImageList> lists;
  std::map<std::string, std::string> legends;  // Of the masks, by their path in OUTPUT.

  std::map<std::string, std::string> carried;    // Lists of class names that no format reads, by their path in OUTPUT.
  std::map<std::string, std::int64_t> left_out;  // Images that are no samples, by the reason.
  std::vector<std::string> warnings;
  std::vector<std::string> notices;  // How INPUT was read.
  std::vector<Diagnostic> problems;  // Label files without an image, and files that are unexplained.
};

// Whether INPUT has this file. A mask or a pair that is missing is a File too, so that its image fails by name.
bool is_present(const Dataset& dataset, File file);

// For an object whose class id has no name. Throws InputError if the recipe requires names, and otherwise warns.
void report_unnamed(Annotations& annotations, std::string message, bool is_required);

// The frame of labels that do not say how large their image is.
Frame frame_of(const EncodedImage& image, bool stored);

// The frame of labels that do, which settles it if the image is turned. Nothing if the size fits neither way.
std::optional<Frame> frame_of(const EncodedImage& image, bool stored, Size declared);

}  // namespace augmill
