#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "batch/history.hpp"
#include "dataset/dataset.hpp"
#include "storage/output_folder.hpp"

namespace augmill {

// The inputs that lie in OUTPUT, be it through a link. No flag allows writing or deleting those.
class InputsInOutput {
 public:
  InputsInOutput(const Input& input, const Dataset& dataset, const std::filesystem::path& output);

  // Whether this path of OUTPUT, which now holds `entry`, is an input or in a folder of inputs.
  bool contains(std::string_view path, OutputFolder::Entry entry);

 private:
  void note(const std::string& real_path);
  void note_arguments(const Input& input);
  void note_every_file();

  const Dataset& dataset_;
  std::string prefix_;
  std::set<std::string, std::less<>> paths_;
  bool has_every_file_ = false;
};

// Throws UsageError if OUTPUT is the very folder of the images or the masks.
void refuse_same_folder(const Input& input, const std::filesystem::path& output);

// Throws UsageError if OUTPUT holds files but no manifest, as the last of several inputs does.
void refuse_forgotten_output(const std::filesystem::path& output);

// Throws UsageError if OUTPUT is named like an archive, unless it is a folder already.
void refuse_archive_as_output(const std::filesystem::path& output);

// Throws UsageError if someone has edited a file that augmill wrote. A file that is only damaged may be made again.
void refuse_if_edited(History& history, OutputFolder& output, const std::string& path);

// Decides, before anything is written, whether a file may be.
struct OverwritePolicy {
  OutputFolder& output;
  InputsInOutput& inputs;
  const History& history;
  bool overwrite = false;

  // Throws UsageError unless `path`, which now holds `entry`, may be written.
  void check(const std::string& path, OutputFolder::Entry entry) const;
};

}  // namespace augmill
