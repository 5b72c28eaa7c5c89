#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "labels/image_labels.hpp"

namespace augmill::labels {

// What a run was asked for.
struct Request {
  Input input;
  Recipe recipe;
  std::filesystem::path output;  // Empty for a preview.
  Shard shard;
};

// What all formats share: their images, the masks beside them, and the copying of images that are held out.
// On its own, it is a folder of images with masks.
class LabelledDataset : public Dataset {
 public:
  explicit LabelledDataset(Request request) : request_(std::move(request)) {}

  [[nodiscard]] std::span<const Sample> items() const final { return items_; }
  [[nodiscard]] std::vector<std::string> warnings() const override { return warnings_; }
  [[nodiscard]] std::vector<std::string> label_paths(std::size_t item, const std::string& output) const final;
  [[nodiscard]] std::vector<std::filesystem::path> label_sources(std::size_t item) const override;
  [[nodiscard]] std::unique_ptr<Labels> labels(std::size_t item, const EncodedImage& source) const final;
  [[nodiscard]] std::vector<std::string> index_paths() const override { return {}; }
  [[nodiscard]] std::vector<std::string> finish(std::span<const CompletedOutput> outputs, int jobs,
                                                const WriteFile& write) const override;

  // As `labels`, for a caller that wants to show them.
  [[nodiscard]] std::unique_ptr<ImageLabels> image_labels(std::size_t item, const EncodedImage& source) const;

  // Takes as items the images in INPUT but for masks, each with `prefix` before its name in OUTPUT.
  void find_items(std::string_view prefix);

 protected:
  // The file with an image's objects, in formats that have one.
  [[nodiscard]] virtual std::optional<Sidecar> object_file(const Sample& /*item*/) const { return std::nullopt; }

  // Null if there are none.
  [[nodiscard]] virtual std::unique_ptr<ImageLabels> objects(std::size_t /*item*/,
                                                             const EncodedImage& /*source*/) const {
    return nullptr;
  }

  [[nodiscard]] virtual std::vector<Sidecar> mask_files(const Sample& item) const;

  // The images in a folder, but for those that are masks.
  std::vector<std::string> images_in(const std::filesystem::path& folder);

  // Of object files that are missing, and of those that have no image.
  struct Pairing {
    std::size_t missing = 0;
    std::optional<std::string> orphans;  // A warning.
  };
  [[nodiscard]] Pairing pairing() const;

  Request request_;
  std::vector<Sample> items_;
  std::vector<std::string> warnings_;
  std::map<std::string, std::string> held_out_in_;  // The split of each item that is only copied, by its output.

 private:
  [[nodiscard]] std::vector<Sidecar> sidecars(const Sample& item) const;
};

}  // namespace augmill::labels
