#include "dataset/webdataset/writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "dataset/formats.hpp"
#include "dataset/imagefolder/record.hpp"
#include "dataset/indexes.hpp"
#include "dataset/names.hpp"
#include "dataset/webdataset/tar_names.hpp"
#include "util/hash.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

// The records of a WebDataset keep their keys, even if the user asks for this format.
WriteRequest request_for_records(WriteRequest request) {
  request.converts = request.info.format != webdataset_format.name;
  return request;
}

class WebDatasetWriter final : public Writer {
 public:
  explicit WebDatasetWriter(const WriteRequest& request)
      : info_(request.info), records_(request_for_records(request)) {}

  void place(Sample& sample, std::string_view name) const override {
    const std::string folder = any_tar_of(sample.split);
    sample.output = fmt::format("{}{}{}", folder, key_for_name(name), extension_of(name));
    if (sample.object_file() == nullptr) sample.label_files.emplace_back();
    for (LabelFile& file : sample.label_files) {
      file.output_folder = folder;
      file.output_extension = !file.is_mask() ? ".json" : file.is_class_mask() ? ".mask.png" : ".instances.png";
    }
  }

  [[nodiscard]] std::optional<Capacity> capacity() const override { return records_.capacity(); }

  [[nodiscard]] bool holds_weights() const override { return true; }
  [[nodiscard]] std::string describe_form() const override { return records_.describe_form(); }

  [[nodiscard]] std::string format(const OutputImage& image, Annotations& annotations) const override {
    const Sample& sample = image.sample;
    // What the path has after the sample's key, such as "_aug2.jpg".
    const std::string_view suffix = std::string_view{image.path}.substr(without_extension(sample.output).size());
    const std::string_view name = without_extension(std::string_view{sample.name}.substr(sample.layout_length));
    std::string json = records_.members(image, annotations);
    for (const auto& [key, value] :
         {std::pair{"file_name", fmt::format("{}{}", name, suffix)}, {"source", sample.name}})
      if (!records_.carries(key))
        json += fmt::format(R"({}"{}":{})", json.empty() ? "" : ",", key,
                            json_string(is_utf8(value) ? value : printable(value)));
    return '{' + json + '}';
  }

  [[nodiscard]] std::map<std::string, std::string> format_extra_files(const OutputImage& image,
                                                                      const Annotations& annotations) const override {
    std::map<std::string, std::string> files;
    const std::string key{without_extension(image.path)};
    if (info_.kind == LabelKind::classes && !records_.lists_labels())
      files[key + ".cls"] = records_.format_id(annotations.classes.empty() ? nullptr : annotations.classes.front());
    if (info_.has_captions) files[key + ".txt"] = annotations.caption;
    return files;
  }

  [[nodiscard]] std::vector<std::string> index_paths(std::span<const Sample> /*samples*/) const override {
    if (!lists_categories()) return {};
    return {std::string{categories_file}};
  }

  void write_indexes(std::span<const Sample> /*samples*/, const CompletedOutputs& /*outputs*/,
                     const WriteFile& write) const override {
    if (lists_categories()) write_text(write, std::string{categories_file}, format_categories(info_.categories));
  }

 private:
  [[nodiscard]] bool lists_categories() const {
    return (info_.kind == LabelKind::classes || info_.kind == LabelKind::objects) && records_.is_standard();
  }

  const DatasetInfo& info_;
  RecordWriter records_;
};

int count_json_values(JsonView value) {
  int count = 0;
  for (const JsonView::Member& one : value.members()) count += count_json_values(one.value);
  for (const JsonView element : value.elements()) count = std::max(count, count_json_values(element));
  return value.is_object() || value.is_array() || value.is_null() ? count : 1;
}

}  // namespace

std::unique_ptr<Writer> make_webdataset_writer(const WriteRequest& request) {
  return std::make_unique<WebDatasetWriter>(request);
}

std::string key_for_name(std::string_view name) {
  std::string key{file_stem(name)};
  std::ranges::replace(key, '.', '_');
  return key;
}

void add_key_prefix(Sample& sample) {
  sample.output.insert(sample.output.find('/') + 1, fmt::format("{:012x}_", hash_of(sample.name) >> 16));
}

int count_fields(std::string_view path, ByteView content) {
  if (!path.ends_with(".json")) return 1;
  return 1 + count_json_values(JsonView::parse(std::string{content.begin(), content.end()}));
}

}  // namespace augmill
