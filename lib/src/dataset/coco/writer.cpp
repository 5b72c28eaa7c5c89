#include "dataset/coco/writer.hpp"

#include <fmt/core.h>

#include "dataset/coco/records.hpp"
#include "dataset/indexes.hpp"
#include "util/join.hpp"

namespace augmill {
namespace {

// Mirrored, it writes one file for images/. In the standard layout it writes one for each split.
class CocoWriter final : public Writer {
 public:
  CocoWriter(const WriteRequest& request, bool mirrors) : shard_(request.shard), mirrors_(mirrors) {
    if (const auto* source = std::any_cast<std::shared_ptr<const CocoSource>>(&request.info.native)) source_ = *source;
    if (source_) head_ = source_->first->rest;
    if (source_ && !request.changes_classes && !source_->merges_categories && !source_->first->changes_names) return;
    categories_ =
        '[' +
        join(request.info.categories.all(), ",", [](const CategoryRef& one) { return format_coco_category(*one); }) +
        ']';
    std::erase_if(head_, [](const JsonView::Member& one) { return one.key == "categories"; });
    head_.push_back({"categories", JsonView::parse(categories_)});
  }

  void place(Sample& sample, std::string_view name) const override {
    if (!mirrors_) place_sample(sample, name, split_folder("images/", sample));
  }

  [[nodiscard]] std::optional<Capacity> capacity() const override {
    if (source_) return std::nullopt;
    return Capacity{.boxes = true, .polygons = true, .rle = true, .keypoints = true, .crowds = true, .scores = true};
  }

  [[nodiscard]] std::optional<std::vector<std::string>> index_records(const OutputImage& image,
                                                                      const Annotations& annotations) const override {
    return format_coco_annotations(image, annotations);
  }

  [[nodiscard]] std::vector<std::string> index_paths(std::span<const Sample> samples) const override {
    if (mirrors_) return {path_of(std::nullopt)};
    std::vector<std::string> paths;
    for (const Split split : splits_in(samples)) paths.push_back(path_of(split));
    return paths;
  }

  void write_indexes(std::span<const Sample> samples, const CompletedOutputs& outputs,
                     const WriteFile& write) const override {
    if (mirrors_) {
      write_file(std::nullopt, outputs, write);
      return;
    }
    for (const Split split : splits_in(samples)) write_file(split, outputs, write);
  }

 private:
  [[nodiscard]] std::string path_of(std::optional<Split> split) const {
    return shard_path(split ? fmt::format("annotations/instances_{}.json", name_of(*split)) : "annotations.json",
                      shard_);
  }

  void write_file(std::optional<Split> split, const CompletedOutputs& outputs, const WriteFile& write) const {
    const auto wanted = [&](const Sample& sample) { return split.value_or(sample.split) == sample.split; };
    const auto images = [&](const Append& add) {
      outputs.for_each([&](const OutputImage& image) {
        const std::string folder = split ? split_folder("images/", image.sample) : "images/";
        const bool has_record = source_ && image.sample.record != Sample::no_record;
        if (wanted(image.sample))
          add(format_coco_image(has_record ? source_->records[image.sample.record].image->json : JsonView{}, image,
                                image.path.substr(folder.size())));
      });
    };
    const auto annotations = [&](const Append& add) { outputs.format_records(wanted, format_coco_annotations, add); };
    write(path_of(split), [&](const Append& append) { write_coco_document(head_, images, annotations, append); });
  }

  Shard shard_;
  bool mirrors_;
  std::shared_ptr<const CocoSource> source_;  // Null for a dataset of another format.
  std::string categories_;
  JsonMembers head_;  // Views those two.
};

}  // namespace

std::unique_ptr<Writer> make_coco_mirror(const WriteRequest& request) {
  return std::make_unique<CocoWriter>(request, true);
}
std::unique_ptr<Writer> make_coco_writer(const WriteRequest& request) {
  return std::make_unique<CocoWriter>(request, false);
}

}  // namespace augmill
