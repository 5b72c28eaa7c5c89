#include "dataset/imagefolder/writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <any>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "codec/codec.hpp"
#include "dataset/imagefolder/metadata_lines.hpp"
#include "dataset/imagefolder/record.hpp"
#include "dataset/indexes.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/names.hpp"
#include "util/join.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

// The key of a mask's file. Masks that number objects have one of their own.
std::string_view mask_key_of(const LabelFile& mask) {
  return mask.is_class_mask() ? "mask_file_name" : "instance_mask_file_name";
}

const LabelFile* mask_with_key(const Sample& sample, std::string_view key) {
  const auto found = std::ranges::find_if(
      sample.label_files, [&](const LabelFile& one) { return one.is_mask() && mask_key_of(one) == key; });
  return found == sample.label_files.end() ? nullptr : &*found;
}

// Writes a metadata.jsonl into the folder that `folder_for` gives each sample.
class MetadataWriter : public Writer {
 public:
  explicit MetadataWriter(const WriteRequest& request) : records_(request), shard_(request.shard) {}

  [[nodiscard]] std::vector<std::string> index_paths(std::span<const Sample> samples) const override {
    std::vector<std::string> paths;
    for (const auto& [folder, own] : by_folder(samples)) paths.push_back(path_in(folder));
    return paths;
  }

 protected:
  using Members = std::function<std::string(const OutputImage&, const Annotations&)>;

  [[nodiscard]] std::map<std::string, std::vector<const Sample*>> by_folder(std::span<const Sample> samples) const {
    std::map<std::string, std::vector<const Sample*>> folders;
    for (const Sample& sample : samples) folders[folder_for(sample)].push_back(&sample);
    return folders;
  }

  // `datasets` takes the first key of a file's name for the image, so file_name comes first.
  void write_metadata(std::span<const Sample> samples, const CompletedOutputs& outputs, const WriteFile& write,
                      const Members& members_of, const std::string& placeholder) const {
    const auto format = [&](const OutputImage& image, const Annotations& annotations) {
      const std::string folder = folder_for(image.sample), members = members_of(image, annotations);
      return std::vector{folder + '\0' +
                         fmt::format(R"({{"file_name":{}{}{}}})", json_string(image.path.substr(folder.size())),
                                     members.empty() ? "" : ",", members)};
    };
    // One pass for all folders, of which a mirrored layout may have thousands.
    std::map<std::string, std::vector<std::string>, std::less<>> lines;
    for (const Sample& sample : samples) lines[folder_for(sample)];
    outputs.format_records([](const Sample&) { return true; }, format,
                           [&](std::string_view line) {
                             const std::size_t end = line.find('\0');
                             lines.find(line.substr(0, end))->second.emplace_back(line.substr(end + 1));
                           });
    for (auto& entry : lines)
      write(path_in(entry.first), [&](const Append& append) {
        write_metadata_lines(std::move(entry.second), '{' + placeholder + '}', shard_, append);
      });
  }

  [[nodiscard]] const RecordWriter& records() const { return records_; }

 private:
  // Empty, or with a "/" at its end.
  [[nodiscard]] virtual std::string folder_for(const Sample& sample) const = 0;

  [[nodiscard]] std::string path_in(std::string_view folder) const {
    return shard_path(fmt::format("{}{}", folder, metadata_file), shard_);
  }

  RecordWriter records_;
  Shard shard_;
};

class WeightsWriter final : public MetadataWriter {
 public:
  using MetadataWriter::MetadataWriter;

  void write_indexes(std::span<const Sample> samples, const CompletedOutputs& outputs,
                     const WriteFile& write) const override {
    const auto members = [&](const OutputImage&, const Annotations& labels) { return records().class_members(labels); };
    write_metadata(samples, outputs, write, members, records().placeholder_members());
  }

 private:
  // The outermost folder that names the split. The folder of a class is never one, whatever the class is called.
  [[nodiscard]] std::string folder_for(const Sample& sample) const override {
    const std::string_view path = sample.output;
    for (std::size_t start = 0, end = 0; (end = path.find('/', start)) != std::string_view::npos; start = end + 1) {
      const std::string_view folder = path.substr(start, end - start);
      const bool is_class = !sample.classes.empty() && folder == sample.classes.front()->name &&
                            path.find('/', end + 1) == std::string_view::npos;
      if (split_in_words(folder) == sample.split && !is_class) return std::string{path.substr(0, end + 1)};
    }
    return {};
  }
};

class ImageFolderWriter final : public MetadataWriter {
 public:
  ImageFolderWriter(const WriteRequest& request, bool mirrors)
      : MetadataWriter(request), info_(request.info), mirrors_(mirrors) {}

  // Flat, since `datasets` takes a folder such as train/test_tube/ for another split. Masks and pairs lie in the folder
  // of their split too, since no name may lead out of it.
  void place(Sample& sample, std::string_view name) const override {
    if (mirrors_) return;
    std::string flat{name};
    std::ranges::replace(flat, '/', '_');
    const std::string folder = split_folder("", sample);
    place_sample(sample, flat, info_.pairs.empty() ? folder : folder + "images/");
    for (LabelFile& mask : sample.label_files) {
      if (!mask.is_mask()) continue;
      const bool is_listed = &mask == mask_with_key(sample, mask_key_of(mask));
      mask.output_folder = fmt::format("{}{}/", folder,
                                       !is_listed             ? mask.layer
                                       : mask.is_class_mask() ? "masks"
                                                              : "instance_masks");
    }
  }

  [[nodiscard]] std::optional<Capacity> capacity() const override { return records().capacity(); }
  [[nodiscard]] bool holds_weights() const override { return true; }

  [[nodiscard]] std::vector<std::string> index_paths(std::span<const Sample> samples) const override {
    std::vector<std::string> paths = MetadataWriter::index_paths(samples);
    for (auto& [path, bytes] : shared_files(samples)) paths.push_back(path);
    return paths;
  }

  void write_indexes(std::span<const Sample> samples, const CompletedOutputs& outputs,
                     const WriteFile& write) const override {
    const std::set<std::string_view> mask_keys = mask_keys_of(samples);
    const auto members = [&](const OutputImage& image, const Annotations& annotations) {
      const auto name_of = [&](const std::string& path) {
        return json_string(path.substr(folder_for(image.sample).size()));
      };
      std::vector<std::string> all;
      for (const std::string_view key : mask_keys) {
        const LabelFile* mask = mask_with_key(image.sample, key);
        all.push_back(fmt::format(R"("{}":{})", key, mask != nullptr ? name_of(mask->output_for(image.path)) : "null"));
      }
      for (auto file = image.sample.pairs.begin(); const ImagePair& pair : info_.pairs)
        all.push_back(json_string(pair.name + "_file_name") + ':' +
                      name_of(paired_path(image.path, pair, (file++)->name())));
      if (std::string own = records().members(image, annotations); !own.empty()) all.push_back(std::move(own));
      return join(all, ",", std::identity{});
    };
    std::string placeholder = records().placeholder_members();
    for (const std::string_view key : mask_keys)
      placeholder += fmt::format(R"({}"{}":"{}")", placeholder.empty() ? "" : ",", key, placeholder_mask);
    write_metadata(samples, outputs, write, members, placeholder);
    for (const auto& [path, bytes] : shared_files(samples)) write_text(write, path, bytes);
  }

 private:
  static std::set<std::string_view> mask_keys_of(std::span<const Sample> samples) {
    std::set<std::string_view> keys;
    for (const Sample& sample : samples)
      for (const LabelFile& file : sample.label_files)
        if (file.is_mask()) keys.insert(mask_key_of(file));
    return keys;
  }

  // Those that every shard writes alike, by their paths.
  [[nodiscard]] std::map<std::string, std::string> shared_files(std::span<const Sample> samples) const {
    std::map<std::string, std::string> files;
    const bool has_classes = info_.kind == LabelKind::classes || info_.kind == LabelKind::objects;
    if (has_classes && records().is_standard()) files.emplace(categories_file, format_categories(info_.categories));
    for (const std::string_view key : mask_keys_of(samples))
      for (const auto& [folder, own] : by_folder(samples))
        if (std::ranges::none_of(own, [&](const Sample* one) { return mask_with_key(*one, key) != nullptr; })) {
          const Bytes png = encode_mask({.size = {1, 1}, .depth = 8, .samples = {255}});
          files[fmt::format("{}{}", folder, placeholder_mask)] = {png.begin(), png.end()};
        }
    return files;
  }

  [[nodiscard]] std::string folder_for(const Sample& sample) const override {
    if (!mirrors_) return split_folder("", sample);
    if (sample.record == Sample::no_record) return folder_prefix(sample.output);
    return folder_prefix(
        std::any_cast<const std::shared_ptr<const RecordSet>&>(info_.native)->records[sample.record].file);
  }

  const DatasetInfo& info_;
  bool mirrors_;
};

}  // namespace

std::unique_ptr<Writer> make_imagefolder_writer(const WriteRequest& request) {
  return std::make_unique<ImageFolderWriter>(request, false);
}

std::unique_ptr<Writer> make_imagefolder_mirror(const WriteRequest& request) {
  return std::make_unique<ImageFolderWriter>(request, true);
}

std::unique_ptr<Writer> make_weights_writer(const WriteRequest& request) {
  return std::make_unique<WeightsWriter>(request);
}

}  // namespace augmill
