#include "batch/recorded_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <set>
#include <span>
#include <system_error>

#include "batch/manifest_reader.hpp"
#include "dataset/join/part.hpp"
#include "dataset/layout/input_files.hpp"
#include "dataset/names.hpp"
#include "dataset/open.hpp"
#include "dataset/webdataset/tar_names.hpp"
#include "recipe/migrate.hpp"
#include "storage/archive/archive_source.hpp"
#include "util/hash.hpp"
#include "util/machine.hpp"
#include "util/paths.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

struct RecordedInput {
  File file;
  std::shared_ptr<const void> owner;  // It keeps the file valid.
};

// The names of a dataset that has a data.yaml start from where that says, so they may not be paths from INPUT.
std::optional<RecordedInput> find_in_input(const std::filesystem::path& input, const std::string& name) {
  const auto table = std::make_shared<FileTable>(source_of_input(input, {}));
  if (const std::string direct = table->source().name_of(input / name); table->exists(direct))
    return {{table->expect(direct), table}};
  const auto dataset = std::make_shared<const Dataset>(open_dataset({.path = input}, {.lists_problems = true}));
  const std::vector<Sample>& samples = dataset->samples;
  if (const auto found = std::ranges::find(samples, name, &Sample::name); found != samples.end())
    return {{found->image, dataset}};
  if (samples.size() == 1 && !table->is_folder(table->source().name_of(input)))
    return {{samples.front().image, dataset}};  // Perhaps renamed: its hash will tell.
  return std::nullopt;
}

// The name of a joined image starts with that of its input.
RecordedInput file_of_input(std::span<const std::filesystem::path> inputs, const std::string& name) {
  auto found = inputs.size() == 1 ? find_in_input(inputs.front(), name) : std::nullopt;
  for (auto input = inputs.begin(); const std::string& own : name_inputs(inputs)) {
    if (!found && is_under(name, own)) found = find_in_input(*input, name == own ? name : name.substr(own.size() + 1));
    ++input;
  }
  if (found) return *found;
  throw InputError{
      Diagnostic{.file = printable(inputs.front().native()), .message = "INPUT no longer lists " + printable(name)}};
}

// Gives each input that the manifest records its path: that of the same name, or else the next one.
void locate_inputs(Input& first, std::vector<std::filesystem::path> paths) {
  if (paths.size() != 1 + first.others.size())
    throw UsageError{Diagnostic{
        .message = fmt::format("the run had {} inputs, and its recipe needs them all", 1 + first.others.size()),
        .hint = "Give --input once for each INPUT of the run."}};
  for (std::size_t index = 0; !paths.empty(); ++index) {
    Input& input = index == 0 ? first : first.others[index - 1];
    auto own = std::ranges::find(paths, input.path, [](const auto& path) { return absolute_path(path).filename(); });
    if (own == paths.end()) own = paths.begin();
    input.path = *own;
    paths.erase(own);
    for (std::filesystem::path* path : {&input.annotations, &input.masks})
      if (!path->empty()) *path = absolute_path(input.path / *path);
  }
}

}  // namespace

RecordedOutput::RecordedOutput(std::filesystem::path output, const std::string& name,
                               std::vector<std::filesystem::path> inputs)
    : output_(std::move(output)), inputs_(std::move(inputs)) {
  find_record(name);
  recipe_ = parse_recipe(recipe_for_replay(header_.recipe, record_.input));
  // Tars have one image format, which other inputs may have decided.
  if (const auto format = format_by_name(record_.output);
      record_.tar && format && (format != format_by_name(record_.input) || is_read_only_format(record_.input)))
    recipe_.output.format = *format;
  const std::size_t sample = header_.labels ? open_labelled_dataset() : 0;
  const RecordedInput original =
      layout_ ? RecordedInput{layout_->plan().samples()[sample].image} : file_of_input(inputs_, record_.input);
  input_file_ = original.file.path();
  try {
    // The run has already held this very image to its own limit.
    const ReadOptions options = read_options_for(recipe_, record_.input, record_.input_shape.channels, true);
    if (image_.emplace(record_.input, original.file, options, highest_max_pixels).hash() != record_.input_hash)
      throw InputError{fmt::format("the image has changed since {} was made from it", printable(record_.output))};
    const OutputId id{sample, record_.copy, record_.tile};
    const bool constant_borders = record_.objects.contains("constant_borders");
    planned_ = layout_ ? layout_->plan().plan(id, layout_->plan().load(id), constant_borders)
                       : plan_output(recipe_, id, record_.input, image_->header().oriented(), highest_max_pixels,
                                     {.forbids_repeats = [=] { return constant_borders; }});
    check_sources();
  } catch (const InputError& error) {
    throw InputError{error.about(printable(input_file_.native()))};
  }
}

// Returns the sample of the record.
std::size_t RecordedOutput::open_labelled_dataset() {
  Input& input = *header_.labels;
  locate_inputs(input, inputs_);
  OpenOptions options = open_options(recipe_, output_, header_.to);
  options.lists_problems = true;  // The run has been made, whatever else lies in INPUT.
  const auto samples = layout_
                           .emplace(recipe_, input, open_dataset(input, options), header_.to,
                                    PlanOptions{.jobs = usable_cpus(group_limits()), .max_pixels = highest_max_pixels})
                           .plan()
                           .samples();
  const auto found = std::ranges::find_if(
      samples, [&](const Sample& one) { return one.name == record_.input && name_of(one.split) == record_.split; });
  if (found == samples.end())
    throw InputError{
        Diagnostic{.file = printable(inputs_.front().native()),
                   .message = fmt::format("INPUT no longer has {} in {}", printable(record_.input), record_.split)}};
  return found - samples.begin();
}

void RecordedOutput::check_sources() const {
  std::vector<StoredFile> now;
  planned_.for_each_paste([&](const Paste& /*paste*/, const LoadedSample& other) {
    now.push_back({other.sample().name, other.image().hash()});
  });
  for (const StoredFile& source : record_.sources) {
    const auto found = std::ranges::find(now, source.path, &StoredFile::path);
    if (found == now.end() || found->hash != source.hash)
      throw InputError{fmt::format("the image was mixed with {}, which {}", printable(source.path),
                                   found == now.end()
                                       ? "is gone, or is no longer chosen because the dataset has changed"
                                       : "has changed since")};
  }
}

void RecordedOutput::find_record(const std::string& name) {
  OutputFolder folder{output_};
  std::vector<Shard> shards = manifests_in(folder);
  if (shards.empty()) throw folder.refusal("", "the folder has no manifest");

  // A shell completes the name with the folder before it.
  const std::string in_folder = resolved(name).lexically_relative(resolved(output_));
  const std::string member = in_any_tar(name), member_in_folder = in_any_tar(in_folder);
  const auto is_meant = [&](const Record& record) {
    if (!split_of_member(record.output))
      return record.output == name || (record.output == in_folder && record_.output != name);
    // A member's name alone may occur in several splits. The first is meant.
    const bool is_first = record_.output.empty() || record_.output == record.output;
    return record.output == member || record.output == member_in_folder ||
           (base_name(record.output) == name && is_first);
  };
  // Later records win, and shards are later than a whole run, which would have taken them in.
  std::ranges::sort(shards, {}, &Shard::count);
  for (const Shard shard : shards) {
    ManifestReader reader{folder, shard};
    while (auto record = reader.next()) {
      if (!is_meant(*record)) continue;
      header_ = reader.header();
      record_ = std::move(*record);
    }
  }

  const std::string shown = printable(name);
  if (record_.output.empty())
    throw UsageError{
        Diagnostic{.file = shown, .message = "the image is not listed in the manifest of " + folder.shown("")}};
  if (record_.status == Status::failed)
    throw UsageError{Diagnostic{.file = shown, .message = "the image was never made: " + record_.error}};
  if (record_.status == Status::stale)
    throw UsageError{
        Diagnostic{.file = shown, .message = "the image is stale, so the manifest no longer records how it was made"}};
}

void RecordedOutput::require_replaceable(const std::filesystem::path& file) const {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return;
  const auto refuse = [&](const std::filesystem::path& kept, std::string_view why) {
    if (std::filesystem::equivalent(file, kept, ignored))
      throw UsageError{Diagnostic{.file = printable(file.native()), .message = std::string{why}}};
  };
  constexpr std::string_view is_input = "the file is among the inputs, which augmill never writes to";
  bool has_folders = false;
  for (const std::filesystem::path& input : inputs_) {
    const std::filesystem::path archive = archive_in_path(input);
    refuse(archive.empty() ? input : archive, is_input);
    has_folders |= archive.empty();
  }
  refuse(input_file_, is_input);

  OutputFolder folder{output_};
  std::set<std::string> namesakes;
  for (const Shard shard : manifests_in(folder)) {
    refuse(output_ / manifest_name(shard), "the file is the manifest of the run");
    ManifestReader reader{folder, shard};
    while (const auto record = reader.next())
      if (record->status != Status::stale && std::filesystem::path{record->input}.filename() == file.filename())
        namesakes.insert(record->input);
  }
  if (has_folders)
    for (const std::string& name : namesakes) refuse(file_of_input(inputs_, name).file.path(), is_input);
}

Bytes RecordedOutput::make(const Device& device) const {
  const EncodedImage& input = image_->header();
  if (record_.output_hash == record_.input_hash) return {input.bytes.begin(), input.bytes.end()};

  Bytes bytes;
  OutputMaker maker{recipe_, {.device = device}};
  maker.render(*image_, {&planned_, 1}, write_options_for(recipe_, record_.output, input),
               [&](const RenderResult& rendered) {
                 if (!rendered.error.empty())
                   throw InputError{Diagnostic{.file = printable(input_file_.native()), .message = rendered.error}};
                 bytes.assign(rendered.bytes.begin(), rendered.bytes.end());
               });
  if (hash_of(bytes) != record_.output_hash && header_.program == version())
    throw EnvironmentError{Diagnostic{
        .file = printable(record_.output),
        .message = "the replayed image differs from the one that the manifest records",
        .hint =
            fmt::format("It was made by augmill {} with --device {}. Another build or device may give different bytes.",
                        header_.program, header_.device)}};
  return bytes;
}

}  // namespace augmill
