#include "batch/overwrite_policy.hpp"

#include <algorithm>
#include <system_error>
#include <tuple>

#include "batch/manifest_reader.hpp"
#include "codec/raster.hpp"
#include "dataset/names.hpp"
#include "storage/archive/archive_source.hpp"
#include "util/files.hpp"
#include "util/paths.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

// As `resolved`, but with one system call for a file that is in the same folder as the last, and no link.
class NeighbourResolver {
 public:
  std::string operator()(const std::string& file) {
    if (std::error_code ignored; std::filesystem::is_symlink(file, ignored)) return resolved(file);
    const std::string folder = folder_prefix(file);
    if (real_.empty() || folder != folder_) {
      folder_ = folder;
      real_ = resolved(folder_) / "";
    }
    return real_ + file.substr(folder.size());
  }

 private:
  std::string folder_, real_;
};

// A power loss leaves files empty or full of zeros. But an empty label file is also what removing its objects gives.
bool is_damaged(const std::filesystem::path& file, bool was_interrupted) try {
  Bytes bytes;
  read_file(file, bytes);
  if (!is_image_name(file.native()))
    return bytes.empty() ? was_interrupted : std::ranges::count(bytes, 0) == std::ssize(bytes);
  std::ignore = decode_planes(read_header(bytes, {.alpha = Alpha::keep, .pages = Pages::channels}, highest_max_pixels));
  return false;
} catch (const InputError&) {
  return is_image_name(file.native());
}

}  // namespace

InputsInOutput::InputsInOutput(const Input& input, const Dataset& dataset, const std::filesystem::path& output)
    : dataset_(dataset), prefix_(resolved(output) / "") {
  note_arguments(input);
}

void InputsInOutput::note_arguments(const Input& input) {
  for (const Input& other : input.others) note_arguments(other);
  for (const auto& path : {input.path, input.annotations, input.masks})
    if (!path.empty()) note(resolved(path));
  for (const ImagePair& pair : input.pairs) note(resolved(pair.folder));
}

void InputsInOutput::note(const std::string& real_path) {
  if (real_path.starts_with(prefix_)) paths_.insert(real_path.substr(prefix_.size()));
}

void InputsInOutput::note_every_file() {
  NeighbourResolver resolve;
  for (const File file : dataset_.used) note(resolve(file.path()));
  has_every_file_ = true;
}

bool InputsInOutput::contains(std::string_view path, OutputFolder::Entry entry) {
  // Looking at every input is slow on a network, and a first run, which replaces nothing, need not.
  if (entry == OutputFolder::Entry::file && !has_every_file_) note_every_file();
  for (; !path.empty(); path = folder_of(path))
    if (paths_.contains(path)) return true;
  return false;
}

void refuse_same_folder(const Input& input, const std::filesystem::path& output) {
  for (const Input& other : input.others) refuse_same_folder(other, output);
  std::vector folders{input.path, input.masks};
  for (const ImagePair& pair : input.pairs) folders.push_back(pair.folder);
  for (const auto& folder : folders)
    if (std::error_code ignored; std::filesystem::equivalent(folder, resolved(output), ignored))
      throw UsageError{Diagnostic{.file = printable(output.native()),
                                  .message = "the folder is both INPUT and OUTPUT",
                                  .hint = "Use another folder as OUTPUT. augmill never writes to its inputs."}};
}

void refuse_forgotten_output(const std::filesystem::path& output) {
  std::error_code error;
  if (!std::filesystem::exists(output, error)) return;
  const bool is_folder = std::filesystem::is_directory(output, error);
  // A shard writes its manifest before any other file, so a manifest is looked for again after files are seen.
  const auto has_manifest = [&] { return !manifests_in(OutputFolder{output}).empty(); };
  if (is_folder && (has_manifest() || FolderSource{output}.list("", true).empty() || has_manifest())) return;
  throw UsageError{Diagnostic{.file = output,
                              .message = is_folder
                                             ? "the last path is OUTPUT, but this folder holds files and no manifest"
                                             : "the last path is OUTPUT, but this is a file",
                              .hint = "If it is an input, add OUTPUT after it. Otherwise give a new or empty folder."}};
}

void refuse_archive_as_output(const std::filesystem::path& output) {
  const std::string name = output.filename();
  std::error_code ignored;
  if (!(is_archive_name(name) || is_other_archive_name(name)) || std::filesystem::is_directory(output, ignored)) return;
  throw UsageError{Diagnostic{
      .file = output,
      .message = "the last path is OUTPUT, which must be a folder, but this is the name of an archive",
      .hint = "If it is an input, add OUTPUT after it. Otherwise give a folder, and pack it afterwards. For tars that "
              "a trainer streams, give a folder and --to webdataset."}};
}

void refuse_if_edited(History& history, OutputFolder& output, const std::string& path) {
  if (history.has_changed(output, path) && !is_damaged(output.root() / path, history.was_interrupted()))
    throw output.refusal(path, "the file was edited after augmill wrote it, and this run would replace it",
                         "Make the change in INPUT and move the file away, or give --overwrite to discard all edits.");
}

void OverwritePolicy::check(const std::string& path, OutputFolder::Entry entry) const {
  if (inputs.contains(path, entry))
    throw output.refusal(path, "the file is among the inputs, which augmill never writes to",
                         "Use another folder as OUTPUT.");
  switch (entry) {
    case OutputFolder::Entry::none: return;
    case OutputFolder::Entry::folder:
      throw output.refusal(path, "an output goes here, but a folder is in the way", "Move that folder away.");
    case OutputFolder::Entry::blocked:
      throw output.refusal(path, "an output goes here, but one of the folders in its path is a link or a file",
                           "Move that link or file away. augmill never follows links in OUTPUT.");
    case OutputFolder::Entry::file:
      if (overwrite || history.owns(path)) return;
      throw output.refusal(path, "the file already exists, and augmill did not write it",
                           "Give --overwrite to replace such files.");
  }
}

}  // namespace augmill
