#include "dataset/coco/writer.hpp"

#include "dataset/coco/document.hpp"
#include "dataset/coco/records.hpp"
#include "dataset/indexes.hpp"

namespace augmill {
namespace {

class CocoMirror final : public Writer {
 public:
  explicit CocoMirror(const WriteRequest& request)
      : path_(shard_path("annotations.json", request.shard)),
        source_(std::any_cast<std::shared_ptr<const CocoSource>>(request.info.native)) {}

  [[nodiscard]] std::vector<std::string> index_paths(std::span<const Sample> /*samples*/) const override {
    return {path_};
  }

  void write_indexes(std::span<const Sample> /*samples*/, const CompletedOutputs& outputs,
                     const WriteFile& write) const override {
    constexpr std::string_view folder = "images/";
    const auto images = [&](const Append& add) {
      outputs.for_each([&](const OutputImage& image) {
        add(format_coco_image(source_->records[image.sample.record].image->json, image,
                              image.path.substr(folder.size())));
      });
    };
    const auto annotations = [&](const Append& add) {
      outputs.format_records([](const Sample&) { return true; }, format_coco_annotations, add);
    };
    write(path_, [&](const Append& append) { write_coco_document(source_->first->rest, images, annotations, append); });
  }

 private:
  std::string path_;
  std::shared_ptr<const CocoSource> source_;
};

}  // namespace

std::unique_ptr<Writer> make_coco_mirror(const WriteRequest& request) { return std::make_unique<CocoMirror>(request); }

}  // namespace augmill
