#include "dataset/voc/writer.hpp"
#include "dataset/masks/legend.hpp"

#include <fmt/core.h>

#include "dataset/indexes.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "dataset/voc/format.hpp"
#include "dataset/voc/xml.hpp"

namespace augmill {
namespace {

class VocMirror final : public Writer {
 public:
  explicit VocMirror(const WriteRequest& request)
      : shard_(request.shard), source_(std::any_cast<std::shared_ptr<const VocSource>>(request.info.native)) {}

  [[nodiscard]] std::string format(const OutputImage& image, Annotations& annotations) const override {
    return format_voc(image, annotations);
  }

  [[nodiscard]] std::vector<std::string> index_paths(std::span<const Sample> /*samples*/) const override {
    std::vector<std::string> paths;
    paths.reserve(source_->legends.size() + source_->sets.size());
    for (const auto& [path, text] : source_->legends) paths.push_back(path);
    for (const VocImageSet& set : source_->sets) paths.push_back(shard_path(set.path, shard_));
    return paths;
  }

  void write_indexes(std::span<const Sample> /*samples*/, const CompletedOutputs& outputs,
                     const WriteFile& write) const override {
    for (const auto& [path, text] : source_->legends) write_text(write, path, text);
    for (const VocImageSet& set : source_->sets) {
      std::vector<std::string> lines;
      outputs.for_each([&](const OutputImage& image) {
        for (auto [line, end] = set.lines.equal_range(image.sample.record); line != end; ++line)
          lines.push_back(voc_root_and_id(image.path).second + line->second);
      });
      write_list(write, shard_path(set.path, shard_), std::move(lines));
    }
  }

 private:
  Shard shard_;
  std::shared_ptr<const VocSource> source_;
};

class VocWriter final : public Writer {
 public:
  explicit VocWriter(const WriteRequest& request) : shard_(request.shard), is_native_(request.info.format == "voc") {
    if (is_native_)
      for (const auto& [path, text] : std::any_cast<std::shared_ptr<const VocSource>>(request.info.native)->legends)
        legends_.emplace(last_part(path), text);
    else if (!request.info.mask_names.empty())
      legends_.emplace("class_names.txt", legend_text(request.info));
  }

  void place(Sample& sample, std::string_view name) const override {
    place_sample(sample, name, "JPEGImages/", "Annotations/", ".xml");
    const bool has_own = std::ranges::count(sample.sidecars, "SegmentationClass", &Sidecar::layer) > 0;
    for (Sidecar& sidecar : sample.sidecars)
      if (sidecar.is_mask())
        sidecar.output_folder = fmt::format(
            "{}/{}", sidecar.layer == "masks" && !has_own ? "SegmentationClass" : sidecar.layer, folder_prefix(name));
  }

  [[nodiscard]] std::optional<Capacity> capacity() const override {
    return is_native_ ? std::nullopt : std::optional{Capacity{.boxes = true, .difficult = true}};
  }

  [[nodiscard]] std::string format(const OutputImage& image, Annotations& annotations) const override {
    return format_voc(image, annotations);
  }

  [[nodiscard]] std::vector<std::string> index_paths(std::span<const Sample> samples) const override {
    std::vector<std::string> paths;
    paths.reserve(legends_.size());
    for (const auto& [path, text] : legends_) paths.push_back(path);
    for (const auto& [path, set] : image_sets(samples)) paths.push_back(path);
    return paths;
  }

  void write_indexes(std::span<const Sample> samples, const CompletedOutputs& outputs,
                     const WriteFile& write) const override {
    for (const auto& [path, text] : legends_) write_text(write, path, text);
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
        return in_split(sample) && sample.sidecars.front().is_mask();
      };
      sets[shard_path(fmt::format("ImageSets/Main/{}.txt", name_of(split)), shard_)] = in_split;
      if (std::ranges::any_of(samples, has_mask))
        sets[shard_path(fmt::format("ImageSets/Segmentation/{}.txt", name_of(split)), shard_)] = has_mask;
    }
    return sets;
  }

  Shard shard_;
  bool is_native_;
  std::map<std::string, std::string> legends_;
};

}  // namespace

std::pair<std::string, std::string> voc_root_and_id(std::string_view image) {
  const std::string stem{without_extension(image)};
  for (const std::string folder : {"/JPEGImages/", "/images/"})
    if (const std::size_t at = ('/' + stem).rfind(folder); at != std::string::npos)
      return {stem.substr(0, at), stem.substr(at + folder.size() - 1)};
  return {"", stem};
}

std::unique_ptr<Writer> make_voc_writer(const WriteRequest& request) { return std::make_unique<VocWriter>(request); }
std::unique_ptr<Writer> make_voc_mirror(const WriteRequest& request) { return std::make_unique<VocMirror>(request); }

}  // namespace augmill
