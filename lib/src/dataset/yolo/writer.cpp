#include "dataset/yolo/writer.hpp"

#include "dataset/indexes.hpp"
#include "dataset/yolo/rows.hpp"

namespace augmill {
namespace {

class YoloMirror final : public Writer {
 public:
  explicit YoloMirror(const WriteRequest& request)
      : request_(request), source_(std::any_cast<std::shared_ptr<const YoloSource>>(request.info.native)) {}

  [[nodiscard]] std::string format(const OutputImage& /*image*/, Annotations& annotations) const override {
    return format_yolo_rows(annotations, source_->config.keypoint_fields);
  }

  [[nodiscard]] std::vector<std::string> index_paths(std::span<const Sample> /*samples*/) const override {
    std::vector<std::string> paths;
    if (!source_->splits.empty()) paths.emplace_back("data.yaml");
    for (const auto& [path, list] : source_->lists) paths.push_back(shard_path(path, request_.shard));
    return paths;
  }

  void write_indexes(std::span<const Sample> /*samples*/, const CompletedOutputs& outputs,
                     const WriteFile& write) const override {
    if (!source_->splits.empty()) write_text(write, "data.yaml", rewrite_yolo_config(source_->yaml, source_->splits));
    for (const auto& entry : source_->lists) {
      const YoloList& list = entry.second;
      std::vector<std::string> lines;
      outputs.for_each([&](const OutputImage& image) {
        if (list.members.contains(image.sample.output)) lines.push_back(list.prefix + image.path);
      });
      write_list(write, shard_path(entry.first, request_.shard), std::move(lines));
    }
  }

 private:
  WriteRequest request_;
  std::shared_ptr<const YoloSource> source_;
};

}  // namespace

std::unique_ptr<Writer> make_yolo_mirror(const WriteRequest& request) { return std::make_unique<YoloMirror>(request); }

}  // namespace augmill
