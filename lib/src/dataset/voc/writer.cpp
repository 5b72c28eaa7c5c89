#include "dataset/voc/writer.hpp"

#include "dataset/indexes.hpp"
#include "dataset/names.hpp"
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

}  // namespace

std::pair<std::string, std::string> voc_root_and_id(std::string_view image) {
  const std::string stem{without_extension(image)};
  for (const std::string folder : {"/JPEGImages/", "/images/"})
    if (const std::size_t at = ('/' + stem).rfind(folder); at != std::string::npos)
      return {stem.substr(0, at), stem.substr(at + folder.size() - 1)};
  return {"", stem};
}

std::unique_ptr<Writer> make_voc_mirror(const WriteRequest& request) { return std::make_unique<VocMirror>(request); }

}  // namespace augmill
