#include "batch/open_dataset.hpp"

#include <fmt/core.h>

#include <system_error>

#include "augmill/error.hpp"
#include "labels/open.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

// A folder of images, or one image, without labels.
class PlainDataset final : public Dataset {
 public:
  PlainDataset(const Input& input, const std::filesystem::path& output, std::size_t enough) {
    if (std::filesystem::is_directory(input.path)) {
      auto [names, warnings] = find_images(input.path, output, enough);
      items_.reserve(names.size());
      for (const std::string& name : names) items_.push_back({name, input.path / name, name});
      warnings_ = std::move(warnings);
    } else {
      items_.push_back({input.path.filename(), input.path, input.path.filename()});
    }
    for (std::string& warning : unasked_labels(input, items_)) warnings_.push_back(std::move(warning));
  }

  [[nodiscard]] std::span<const Sample> items() const override { return items_; }
  [[nodiscard]] std::vector<std::string> warnings() const override { return warnings_; }
  [[nodiscard]] std::vector<std::string> label_paths(std::size_t /*item*/,
                                                     const std::string& /*output*/) const override {
    return {};
  }
  [[nodiscard]] std::unique_ptr<Labels> labels(std::size_t /*item*/, const EncodedImage& /*source*/) const override {
    return nullptr;
  }
  [[nodiscard]] std::vector<std::string> index_paths() const override { return {}; }
  [[nodiscard]] std::vector<std::string> finish(std::span<const CompletedOutput> /*outputs*/, int /*jobs*/,
                                                const WriteFile& /*write*/) const override {
    return {};
  }

 private:
  std::vector<Sample> items_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::unique_ptr<Dataset> open_dataset(const Input& input, const Recipe& recipe, const std::filesystem::path& output,
                                      Shard shard, std::size_t enough) {
  const std::string name = printable(input.path.native());
  if (std::error_code error; !std::filesystem::exists(std::filesystem::status(input.path, error)))
    throw UsageError{fmt::format("{}: cannot be read: {}", name, error.message())};

  std::unique_ptr<Dataset> dataset = open_labelled(input, recipe, output, shard);
  if (!dataset) dataset = std::make_unique<PlainDataset>(input, output, enough);
  if (dataset->items().empty()) {
    std::string message = name + ": no images found\n  augmill takes .jpg .jpeg .jpe .jfif .mpo .png and .webp, " +
                          "in any folder that is not hidden";
    for (const std::string& warning : dataset->warnings()) message += "\n  " + warning;
    throw UsageError{message};
  }
  return dataset;
}

}  // namespace augmill
