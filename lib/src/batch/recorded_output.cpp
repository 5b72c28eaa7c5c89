#include "batch/recorded_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <system_error>

#include "batch/manifest_reader.hpp"
#include "batch/sources.hpp"
#include "dataset/names.hpp"
#include "dataset/open.hpp"
#include "dataset/yolo/find_files.hpp"
#include "util/hash.hpp"
#include "util/machine.hpp"
#include "util/paths.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

std::filesystem::path file_of_input(const std::filesystem::path& input, const std::string& name, const Recipe& recipe) {
  // The names in a folder that has a data.yaml start from where that says.
  const bool is_folder = std::filesystem::is_directory(input);
  if (is_folder && (is_there(input / name) || yolo_configs_in(input).empty())) return input / name;
  const std::vector<Sample> samples =
      open_dataset({.path = input, .format = is_folder ? "auto" : ""}, recipe, {.requires_labels = false}).samples;
  if (const auto found = std::ranges::find(samples, name, &Sample::name); found != samples.end()) return found->file;
  if (samples.size() == 1) return samples.front().file;  // Perhaps renamed: its hash will tell.
  throw InputError{fmt::format("{}: no longer lists {}", printable(input.native()), printable(name))};
}

}  // namespace

RecordedOutput::RecordedOutput(std::filesystem::path output, const std::string& name, std::filesystem::path input)
    : output_(std::move(output)), input_(std::move(input)) {
  find_record(name);
  recipe_ = parse_recipe(header_.recipe, "the manifest's recipe");
  const std::size_t sample = header_.labels ? open_labelled_dataset() : 0;
  input_file_ = dataset_ ? dataset_->samples()[sample].file : file_of_input(input_, record_.input, recipe_).native();
  try {
    // The run has already held this very image to its own limit.
    if (image_.emplace(record_.input, input_file_, recipe_.input, highest_max_pixels).hash() != record_.input_hash)
      throw InputError{fmt::format("has changed since {} was made of it", printable(record_.output))};
    const OutputId id{sample, record_.copy, record_.tile};
    const Shape shape = image_->header().oriented();
    planned_ =
        dataset_ ? dataset_->plan(id, shape) : plan_output(recipe_, id, record_.input, shape, highest_max_pixels);
    check_sources();
  } catch (const InputError& error) {
    throw InputError{fmt::format("{}: {}", printable(input_file_.native()), error.what())};
  }
}

// Returns the sample of the record.
std::size_t RecordedOutput::open_labelled_dataset() {
  Input& input = *header_.labels;
  input.path = input_;
  for (std::filesystem::path* path : {&input.annotations, &input.masks})
    if (!path->empty()) *path = spelled_out(input_ / *path);
  const auto samples =
      dataset_
          .emplace(recipe_, input, open_dataset(input, recipe_, {output_}),
                   PlanOptions{.to = header_.to, .jobs = usable_cpus(group_limits()), .max_pixels = highest_max_pixels})
          .samples();
  const auto found = std::ranges::find_if(
      samples, [&](const Sample& one) { return one.name == record_.input && name_of(one.split) == record_.split; });
  if (found == samples.end())
    throw InputError{
        fmt::format("{}: no longer has {} in {}", printable(input_.native()), printable(record_.input), record_.split)};
  return found - samples.begin();
}

void RecordedOutput::check_sources() const {
  const std::vector<StoredFile> now = sources_of(planned_);
  for (const StoredFile& source : record_.sources) {
    const auto found = std::ranges::find(now, source.path, &StoredFile::path);
    if (found == now.end() || found->hash != source.hash)
      throw InputError{fmt::format(
          "was mixed with {}, which {}", printable(source.path),
          found == now.end() ? "is gone, or no longer its partner as the dataset has changed" : "has changed since")};
  }
}

void RecordedOutput::find_record(const std::string& name) {
  OutputFolder folder{output_};
  std::vector<Shard> shards = manifests_in(folder);
  if (shards.empty()) throw UsageError{folder.shown("") + ": has no manifest"};

  // A shell completes the name with the folder before it.
  const std::string in_folder = resolved(name).lexically_relative(resolved(output_));
  // Later records win, and shards are later than a whole run, which would have taken them in.
  std::ranges::sort(shards, {}, &Shard::count);
  for (const Shard shard : shards) {
    ManifestReader reader{folder, shard};
    while (auto record = reader.next()) {
      if (record->output != name && (record->output != in_folder || record_.output == name)) continue;
      header_ = reader.header();
      record_ = std::move(*record);
    }
  }

  const std::string shown = printable(name);
  if (record_.output.empty())
    throw UsageError{fmt::format("{}: is not among the images in the manifest of {}", shown, folder.shown(""))};
  if (record_.status == Status::failed) throw UsageError{fmt::format("{}: was never made: {}", shown, record_.error)};
  if (record_.status == Status::stale)
    throw UsageError{shown + ": is stale, and how it was made is no longer recorded"};
}

void RecordedOutput::require_replaceable(const std::filesystem::path& file) const {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return;
  const auto refuse = [&](const std::filesystem::path& kept, std::string_view why) {
    if (std::filesystem::equivalent(file, kept, ignored))
      throw UsageError{fmt::format("{}: {}", printable(file.native()), why)};
  };
  constexpr std::string_view is_input = "is among the inputs, which are never written to";
  refuse(input_, is_input);
  refuse(input_file_, is_input);

  OutputFolder folder{output_};
  std::set<std::string> namesakes;
  for (const Shard shard : manifests_in(folder)) {
    refuse(output_ / manifest_name(shard), "is the manifest of the run");
    ManifestReader reader{folder, shard};
    while (const auto record = reader.next())
      if (record->status != Status::stale && std::filesystem::path{record->input}.filename() == file.filename())
        namesakes.insert(record->input);
  }
  for (const std::string& name : namesakes) refuse(file_of_input(input_, name, recipe_), is_input);
}

Bytes RecordedOutput::make(const Device& device) const {
  const EncodedImage& input = image_->header();
  if (record_.output_hash == record_.input_hash) return {input.bytes.begin(), input.bytes.end()};

  Bytes bytes;
  OutputMaker maker{recipe_, {.device = device, .revision = header_.renderer}};
  maker.render(*image_, {&planned_, 1}, write_options_for(recipe_, record_.output, input),
               [&](const RenderResult& rendered) {
                 if (!rendered.error.empty()) throw InputError{printable(input_file_.native()) + ": " + rendered.error};
                 bytes.assign(rendered.bytes.begin(), rendered.bytes.end());
               });
  if (hash_of(bytes) != record_.output_hash)
    throw EnvironmentError{
        fmt::format("{}: does not come out as the manifest records it\n  it was made by augmill {} with --device {}; "
                    "another build or device may give other bytes",
                    printable(record_.output), header_.program, header_.device)};
  return bytes;
}

}  // namespace augmill
