#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "annotation/mask.hpp"
#include "batch/dataset.hpp"
#include "labels/scene.hpp"

namespace augmill::labels {

// A file of labels that belongs to one image.
struct Sidecar {
  std::filesystem::path file;  // It may be missing.
  std::string name;            // For messages, which hold no absolute path.
  std::string output_folder;   // Empty, or with a "/" at its end.
  std::string output_extension;
  bool optional = false;  // If it is missing, the output has none either.

  // Where it goes for an output image.
  [[nodiscard]] std::string output_for(std::string_view image) const;
};

// The labels of one output, to be drawn on it.
struct Overlay {
  std::vector<Object> objects;
  std::vector<Mask> masks;
  std::vector<std::string> warnings;
};

// Labels that can be shown as well as written. They last no longer than their Dataset.
class ImageLabels : public Labels {
 public:
  // Adds to `overlay` what `follow` would write. Throws InputError.
  virtual void show(const SampledPlan& sampled, Overlay& overlay) const = 0;
};

// Labels in the form of objects, which only the writing tells apart.
class ObjectLabels : public ImageLabels {
 public:
  [[nodiscard]] std::uint64_t hash() const final;
  [[nodiscard]] LabelOutput follow(const PlannedOutput& variant) const final;
  void show(const SampledPlan& sampled, Overlay& overlay) const final;

 protected:
  // `hash` covers the source and the settings that it was read with.
  ObjectLabels(Scene scene, const LabelRules& rules, std::uint64_t hash);

  // Adds the format's files to the followed's report.
  virtual void write(const PlannedOutput& variant, Followed& followed) const = 0;

 private:
  Scene scene_;
  LabelRules rules_;
  std::uint64_t hash_;
};

// Gives the file as it is.
std::unique_ptr<ImageLabels> copied(Sidecar sidecar);

// Null if there are no parts.
std::unique_ptr<ImageLabels> combined(std::vector<std::unique_ptr<ImageLabels>> parts);

std::uint64_t hash_frame(const Frame& frame, std::uint64_t seed);

}  // namespace augmill::labels
