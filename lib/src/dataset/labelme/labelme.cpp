#include <filesystem>

#include "augmill/error.hpp"
#include "dataset/extra_fields.hpp"
#include "dataset/formats.hpp"
#include "dataset/labelme/shapes.hpp"
#include "dataset/reading.hpp"
#include "dataset/text.hpp"

namespace augmill {
namespace {

// With sorted keys, the embedded image comes before the shapes, and may be longer than what is looked at.
bool detect_labelme(const Evidence& evidence) {
  const auto has = [&](std::string_view key) { return evidence.head.find(key) != std::string_view::npos; };
  return has("\"imageData\"") || (has("\"shapes\"") && (has("\"points\"") || has("\"imagePath\"")));
}

class LabelMeWriter final : public Writer {
 public:
  LabelMeWriter(const WriteRequest& request, bool mirrors)
      : mirrors_(mirrors), is_native_(request.info.format == labelme_format.name) {}

  void place(Sample& sample, std::string_view name) const override {
    if (!mirrors_) place_sample(sample, name, split_folder("", sample), split_folder("", sample), ".json");
  }

  [[nodiscard]] std::optional<Capacity> capacity() const override {
    if (is_native_) return std::nullopt;
    return Capacity{.boxes = true, .polygons = true, .oriented_boxes = true, .rle = true, .lines = true};
  }

  [[nodiscard]] std::string format(const OutputImage& image, Annotations& annotations) const override {
    const std::filesystem::path path{image.path};
    return format_labelme(path.lexically_relative(image.sample.object_file()->output_folder).native(), annotations);
  }

 private:
  bool mirrors_, is_native_;
};

class LabelMeReader final : public Reader {
 public:
  explicit LabelMeReader(const Input& input)
      : in_stored_frame_(input.labels_in_stored_frame), ignored_(input.ignore_columns) {}

  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const override {
    const LabelFile* json = sample.object_file();
    if (json == nullptr || !json->file) return Annotations::of_objects(frame_of(image, in_stored_frame_));
    return parse_labelme(text_to_read(json->file), json->file.name(), image, in_stored_frame_);
  }

  [[nodiscard]] std::vector<UnmovableField> unmovable_fields(std::span<const Sample> samples) const override {
    return sample_unmovable_fields(samples, [&](File json) {
      const std::string text = text_to_read(json);
      return find_labelme_unmovable(JsonView::parse(text), text, json.name());
    });
  }

  [[nodiscard]] std::unique_ptr<Writer> same_layout_writer(const WriteRequest& request) const override {
    return std::make_unique<LabelMeWriter>(request, true);
  }

 private:
  [[nodiscard]] std::string text_to_read(File json) const try {
    std::string text = json.text(max_labelme_bytes);
    erase_members(text, ignored_);
    return text;
  } catch (const InputError& error) {
    throw InputError{error.about(json.name())};
  }

  bool in_stored_frame_;
  std::vector<std::string> ignored_;
};

void open_labelme(Reading& reading, std::span<const File> /*indexes*/) {
  reading.dataset.info.kind = LabelKind::objects;
  reading.dataset.info.is_layered = true;
  reading.dataset.reader = std::make_unique<LabelMeReader>(reading.input);
}

std::unique_ptr<Writer> make_labelme_writer(const WriteRequest& request) {
  return std::make_unique<LabelMeWriter>(request, false);
}

}  // namespace

const DatasetFormat labelme_format{.name = "labelme",
                                   .title = "LabelMe labels",
                                   .extensions = ".json",
                                   .detect = detect_labelme,
                                   .open = open_labelme,
                                   .make_writer = make_labelme_writer,
                                   .needs_objects = true,
                                   .names_images = true};

}  // namespace augmill
