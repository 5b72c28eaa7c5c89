#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "batch/manifest.hpp"
#include "pipeline/output_layout.hpp"
#include "pipeline/output_maker.hpp"

namespace augmill {

// One output of an earlier run, with all that it takes to make it again.
class RecordedOutput {
 public:
  // `name` is the output's path in the folder `output`; `inputs` are what the run was given.
  // Throws UsageError if the manifest has no such output, and InputError if its input is gone or has changed.
  RecordedOutput(std::filesystem::path output, const std::string& name, std::vector<std::filesystem::path> inputs);
  RecordedOutput(const RecordedOutput&) = delete;
  RecordedOutput& operator=(const RecordedOutput&) = delete;
  ~RecordedOutput() = default;

  [[nodiscard]] const ManifestHeader& header() const { return header_; }
  [[nodiscard]] const Record& record() const { return record_; }
  [[nodiscard]] const Recipe& recipe() const { return recipe_; }
  [[nodiscard]] const InputImage& image() const { return *image_; }
  [[nodiscard]] const PlannedOutput& planned() const { return planned_; }

  // The output's file. Throws EnvironmentError if this release made it, but the bytes are not the recorded ones.
  [[nodiscard]] Bytes make(const Device& device) const;

  // Throws UsageError if writing `file` would destroy an input of the run, or its manifest.
  void require_replaceable(const std::filesystem::path& file) const;

 private:
  void find_record(const std::string& name);
  std::size_t open_labelled_dataset();
  void check_sources() const;

  std::filesystem::path output_;
  std::vector<std::filesystem::path> inputs_;
  ManifestHeader header_;
  Record record_;
  Recipe recipe_;
  std::filesystem::path input_file_;
  std::optional<OutputLayout> layout_;  // Only if labels or other images decide the pixels.
  std::optional<InputImage> image_;
  PlannedOutput planned_;
};

}  // namespace augmill
