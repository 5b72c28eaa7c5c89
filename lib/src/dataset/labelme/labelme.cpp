#include <array>
#include <filesystem>

#include "dataset/labelme/format.hpp"
#include "dataset/labelme/shapes.hpp"
#include "dataset/object_files.hpp"
#include "dataset/text.hpp"

namespace augmill {
namespace {

// With sorted keys, the embedded image comes before the shapes, and may be longer than what is looked at.
bool looks_like_labelme(std::string_view text) {
  const auto has = [&](std::string_view key) { return text.find(key) != std::string_view::npos; };
  return has("\"imageData\"") || (has("\"shapes\"") && (has("\"points\"") || has("\"imagePath\"")));
}

constexpr std::array<std::string_view, 3> labelme_folders{"", "annotations", "labels"};
constexpr ObjectFiles labelme_files{"labelme", ".json", labelme_folders, looks_like_labelme};

class LabelMeWriter final : public Writer {
 public:
  LabelMeWriter(const WriteRequest& request, bool mirrors)
      : mirrors_(mirrors), is_native_(request.info.format == "labelme") {}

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
  explicit LabelMeReader(bool in_stored_frame) : in_stored_frame_(in_stored_frame) {}

  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const override {
    const Sidecar* json = sample.object_file();
    if (json == nullptr || json->file.empty()) return Annotations::of_objects(frame_of(image, in_stored_frame_));
    return parse_labelme(read_text(json->file, json->name, max_labelme_bytes), json->name, image, in_stored_frame_);
  }

  [[nodiscard]] std::unique_ptr<Writer> mirror(const WriteRequest& request) const override {
    return std::make_unique<LabelMeWriter>(request, true);
  }

 private:
  bool in_stored_frame_;
};

}  // namespace

std::optional<Detection> detect_labelme(const Input& input, const Listing& listing) {
  return detect_object_files(labelme_files, input, listing);
}

Dataset open_labelme(const ReadRequest& request) {
  Dataset dataset = open_object_files(labelme_files, request);
  dataset.info.is_layered = true;
  dataset.reader = std::make_unique<LabelMeReader>(request.input.labels_in_stored_frame);
  return dataset;
}

std::unique_ptr<Writer> make_labelme_writer(const WriteRequest& request) {
  return std::make_unique<LabelMeWriter>(request, false);
}

}  // namespace augmill
