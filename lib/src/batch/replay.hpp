#pragma once

#include <filesystem>
#include <string>

#include "batch/manifest.hpp"

namespace augmill {

// One output of an earlier run, with all that it takes to make it again.
class Replay {
 public:
  // `name` is the output's path in the folder `output`; `input` is what the run was given.
  // Throws UsageError if the manifest has no such output, and InputError if its input is gone or has changed.
  Replay(std::filesystem::path output, const std::string& name, std::filesystem::path input);
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;
  ~Replay() = default;

  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] const Record& record() const { return record_; }
  [[nodiscard]] const Recipe& recipe() const { return recipe_; }
  [[nodiscard]] const EncodedImage& source() const { return source_; }
  [[nodiscard]] const SampledPlan& sampled() const { return sampled_; }

  // The output's file. Throws EnvironmentError if the bytes are not those that the manifest records.
  [[nodiscard]] Bytes make(const Device& device) const;

  // Throws UsageError if writing `file` would destroy an input of the run, or its manifest.
  void require_replaceable(const std::filesystem::path& file) const;

 private:
  void find_record(const std::string& name);

  std::filesystem::path output_, input_;
  Header header_;
  Record record_;
  Recipe recipe_;
  std::filesystem::path input_file_;
  Bytes input_bytes_;
  EncodedImage source_;  // Views input_bytes_.
  SampledPlan sampled_;
};

}  // namespace augmill
