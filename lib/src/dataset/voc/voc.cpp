// Pascal VOC: an XML file for each image, perhaps masks, and lists of the images in each split.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "dataset/extra_fields.hpp"
#include "dataset/formats.hpp"
#include "dataset/indexes.hpp"
#include "dataset/names.hpp"
#include "dataset/reading.hpp"
#include "dataset/text.hpp"
#include "dataset/voc/xml.hpp"

namespace augmill {
namespace {

class VocMirror final : public Writer {
 public:
  [[nodiscard]] std::string format(const OutputImage& image, Annotations& annotations) const override {
    return format_voc(image, annotations);
  }
};

class VocWriter final : public Writer {
 public:
  explicit VocWriter(const WriteRequest& request)
      : shard_(request.shard), is_native_(request.info.format == voc_format.name) {}

  void place(Sample& sample, std::string_view name) const override {
    place_sample(sample, name, "JPEGImages/", "Annotations/", ".xml");
    const bool has_own = std::ranges::count(sample.label_files, "SegmentationClass", &LabelFile::layer) > 0;
    for (LabelFile& label_file : sample.label_files)
      if (label_file.is_mask())
        label_file.output_folder =
            fmt::format("{}/{}", label_file.layer == "masks" && !has_own ? "SegmentationClass" : label_file.layer,
                        folder_prefix(name));
  }

  [[nodiscard]] std::optional<Capacity> capacity() const override {
    return is_native_ ? std::nullopt : std::optional{Capacity{.boxes = true, .difficult = true}};
  }

  [[nodiscard]] std::string format(const OutputImage& image, Annotations& annotations) const override {
    return format_voc(image, annotations);
  }

  [[nodiscard]] std::vector<std::string> index_paths(std::span<const Sample> samples) const override {
    std::vector<std::string> paths;
    for (const auto& [path, set] : image_sets(samples)) paths.push_back(path);
    return paths;
  }

  void write_indexes(std::span<const Sample> samples, const CompletedOutputs& outputs,
                     const WriteFile& write) const override {
    for (const auto& entry : image_sets(samples)) {
      std::vector<std::string> lines;
      outputs.for_each([&](const OutputImage& image) {
        if (entry.second(image.sample))
          lines.emplace_back(without_extension(image.path).substr(image.path.find('/') + 1));
      });
      write_list(write, entry.first, std::move(lines));
    }
  }

 private:
  // Under Main all the images of a split, and under Segmentation those that have a mask.
  [[nodiscard]] std::map<std::string, CompletedOutputs::Filter> image_sets(std::span<const Sample> samples) const {
    std::map<std::string, CompletedOutputs::Filter> sets;
    for (const Split split : splits_in(samples)) {
      const auto in_split = [split](const Sample& sample) { return sample.split == split; };
      const auto has_mask = [in_split](const Sample& sample) {
        return in_split(sample) && sample.label_files.front().is_mask();
      };
      sets[shard_path(fmt::format("ImageSets/Main/{}.txt", name_of(split)), shard_)] = in_split;
      if (std::ranges::any_of(samples, has_mask))
        sets[shard_path(fmt::format("ImageSets/Segmentation/{}.txt", name_of(split)), shard_)] = has_mask;
    }
    return sets;
  }

  Shard shard_;
  bool is_native_;
};

class VocReader final : public Reader {
 public:
  explicit VocReader(Input input) : input_(std::move(input)) {}

  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const override {
    const LabelFile* xml = sample.object_file();
    if (xml == nullptr || !xml->file) return Reader::read(sample, image);
    return parse_voc(xml->file.bytes(max_label_file_bytes), xml->file.name(), image, input_);
  }

  [[nodiscard]] std::vector<UnmovableField> unmovable_fields(std::span<const Sample> samples) const override {
    return sample_unmovable_fields(samples, [&](File xml) {
      constexpr Size any_image{1 << 20, 1 << 20};  // Every box fits it.
      return parse_voc(xml.bytes(max_label_file_bytes), xml.name(), {.stored = any_image}, input_).unmovable_fields;
    });
  }

  [[nodiscard]] std::unique_ptr<Writer> same_layout_writer(const WriteRequest& /*request*/) const override {
    return std::make_unique<VocMirror>();
  }

 private:
  Input input_;
};

bool detect_voc(const Evidence& evidence) {
  const auto has = [&](std::string_view text) { return evidence.head.find(text) != std::string_view::npos; };
  return has("<annotation") && !has("<annotations");
}

// An image without an XML file gets none.
void open_voc(Reading& reading, std::span<const File> /*indexes*/) {
  for (Sample& sample : reading.dataset.samples)
    if (!sample.label_files.back().file) sample.label_files.pop_back();
  if (reading.dataset.info.kind != LabelKind::masks) reading.dataset.info.kind = LabelKind::objects;
  reading.dataset.reader = std::make_unique<VocReader>(reading.input);
}

std::unique_ptr<Writer> make_voc_writer(const WriteRequest& request) { return std::make_unique<VocWriter>(request); }

}  // namespace

const DatasetFormat voc_format{.name = "voc",
                               .title = "Pascal VOC labels",
                               .extensions = ".xml",
                               .detect = detect_voc,
                               .open = open_voc,
                               .make_writer = make_voc_writer,
                               .needs_objects = true,
                               .has_mask_legend = true,
                               .names_images = true};

}  // namespace augmill
