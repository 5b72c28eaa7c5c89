#include <fmt/core.h>

#include <array>
#include <map>

#include "augmill/error.hpp"
#include "dataset/dota/format.hpp"
#include "dataset/dota/rows.hpp"
#include "dataset/object_files.hpp"
#include "dataset/text.hpp"

namespace augmill {
namespace {

// MMRotate has annfiles.
constexpr std::array<std::string_view, 4> dota_folders{"labelTxt", "annfiles", "", "labels"};
constexpr ObjectFiles dota_files{"dota", ".txt", dota_folders, looks_like_dota};

class DotaWriter final : public Writer {
 public:
  DotaWriter(const WriteRequest& request, bool mirrors) : mirrors_(mirrors) {
    std::map<std::string, std::string_view> names;
    for (const CategoryRef& category : request.info.categories.all())
      if (const auto other = names.emplace(dota_name(category->name), category->name).first;
          other->second != category->name)
        throw UsageError{
            fmt::format("the classes \"{}\" and \"{}\" would both be {} in DOTA\n  rename one under \"classes\"",
                        other->second, category->name, other->first)};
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
        annotations.warn(fmt::format("a name in DOTA is one word, so \"{}\" becomes {}", name, dota_name(name)));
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
    const Sidecar* rows = sample.object_file();
    if (rows == nullptr || rows->file.empty()) return Annotations::of_objects(frame);
    return parse_dota(read_text(rows->file, rows->name, max_label_file_bytes), rows->name, frame);
  }

  [[nodiscard]] std::unique_ptr<Writer> mirror(const WriteRequest& request) const override {
    return std::make_unique<DotaWriter>(request, true);
  }

 private:
  bool in_stored_frame_;
};

}  // namespace

std::optional<Detection> detect_dota(const Input& input, const Listing& listing) {
  return detect_object_files(dota_files, input, listing);
}

Dataset open_dota(const ReadRequest& request) {
  Dataset dataset = open_object_files(dota_files, request);
  dataset.reader = std::make_unique<DotaReader>(request.input.labels_in_stored_frame);
  return dataset;
}

std::unique_ptr<Writer> make_dota_writer(const WriteRequest& request) {
  return std::make_unique<DotaWriter>(request, false);
}

}  // namespace augmill
