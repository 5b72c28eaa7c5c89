#include <fmt/core.h>

#include <map>

#include "augmill/error.hpp"
#include "dataset/dota/rows.hpp"
#include "dataset/formats.hpp"
#include "dataset/names.hpp"
#include "dataset/reading.hpp"
#include "dataset/text.hpp"

namespace augmill {
namespace {

class DotaWriter final : public Writer {
 public:
  DotaWriter(const WriteRequest& request, bool mirrors) : mirrors_(mirrors) {
    std::map<std::string, std::string_view> names;
    for (const CategoryRef& category : request.info.categories.all())
      if (const auto other = names.emplace(dota_name(category->name), category->name).first;
          other->second != category->name)
        throw UsageError{
            Diagnostic{.message = fmt::format(R"(the classes "{}" and "{}" would both be named {} in DOTA)",
                                              other->second, category->name, other->first),
                       .hint = "Rename one with classes.rename."}};
  }

  void place(Sample& sample, std::string_view name) const override {
    const std::string split = split_folder("", sample);
    if (!mirrors_) place_sample(sample, name, split + "images/", split + "labelTxt/", ".txt");
  }

  [[nodiscard]] std::optional<Capacity> capacity() const override {
    return Capacity{.oriented_boxes = true, .difficult = true};
  }

  [[nodiscard]] std::string format(const OutputImage& /*image*/, Annotations& annotations) const override {
    for (const Object& object : annotations.objects)
      if (const std::string& name = object.category->name; dota_name(name) != name)
        annotations.warn(fmt::format("class names in DOTA are one word, so \"{}\" becomes {}", name, dota_name(name)));
    return format_dota(annotations);
  }

 private:
  bool mirrors_;
};

class DotaReader final : public Reader {
 public:
  explicit DotaReader(bool in_stored_frame) : in_stored_frame_(in_stored_frame) {}

  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const override {
    const Frame frame = frame_of(image, in_stored_frame_);
    const LabelFile* rows = sample.object_file();
    if (rows == nullptr || !rows->file) return Annotations::of_objects(frame);
    return parse_dota(rows->file.text(max_label_file_bytes), rows->file.name(), frame);
  }

  [[nodiscard]] std::unique_ptr<Writer> same_layout_writer(const WriteRequest& request) const override {
    return std::make_unique<DotaWriter>(request, true);
  }

 private:
  bool in_stored_frame_;
};

bool detect_dota(const Evidence& evidence) {
  return looks_like_dota(evidence.head, with_folder(evidence.file.name(), "labelTxt", "").has_value());
}

void open_dota(Reading& reading, std::span<const File> /*indexes*/) {
  reading.dataset.info.kind = LabelKind::objects;
  reading.dataset.reader = std::make_unique<DotaReader>(reading.input.labels_in_stored_frame);
}

std::unique_ptr<Writer> make_dota_writer(const WriteRequest& request) {
  return std::make_unique<DotaWriter>(request, false);
}

}  // namespace

const DatasetFormat dota_format{.name = "dota",
                                .title = "DOTA labels",
                                .extensions = ".txt",
                                .detect = detect_dota,
                                .open = open_dota,
                                .make_writer = make_dota_writer,
                                .needs_objects = true};

}  // namespace augmill
