// Finds the datasets of a command: one for each INPUT, or several if an INPUT is a folder of datasets.

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <filesystem>
#include <iterator>
#include <map>
#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/formats.hpp"
#include "dataset/join/part.hpp"
#include "dataset/layout/file_kinds.hpp"
#include "dataset/layout/infer.hpp"
#include "dataset/layout/input_files.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/names.hpp"
#include "storage/archive/archive_source.hpp"
#include "storage/subfolder_source.hpp"
#include "util/hash.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

using DatasetParts = std::vector<DatasetPart>;

// The path that names a dataset: that of its folder for a data.yaml or for images/, and no extension for an archive.
std::filesystem::path dataset_path(const std::filesystem::path& path) {
  const std::string name = to_lower(path.filename().native());
  if (is_listed(extension_of(name), ".yaml .yml .data") || is_listed(name, "images jpegimages"))
    return dataset_path(path.parent_path());
  return is_archive_name(name) ? path.parent_path() / archive_stem(path) : path;
}

// Messages name a file as "NAME/old/a.txt", and so may a glob.
void add_globs_within(std::string_view folder, Input& input) {
  for (const std::string& typed : std::vector{input.ignore}) {
    std::string_view glob = typed;
    glob.remove_prefix(glob.starts_with("./") ? 2 : glob.starts_with('/') ? 1 : 0);
    for (const std::string& start : {fmt::format("{}/", folder), std::string{"*/"}})
      if (glob.starts_with(start) && glob != start) input.ignore.emplace_back(glob.substr(start.size() - 1));
  }
}

Input with_others(std::vector<Input> inputs) {
  Input first = std::move(inputs.front());
  first.others.assign(inputs.begin() + 1, inputs.end());
  return first;
}

// One refusal for all the inputs, and one command that answers them all.
class InputRefusals {
 public:
  void accept(const Input& input) { retry_.push_back(input); }

  void refuse(const DatasetPart& part, const Error& error) {
    Diagnostic reason = error.diagnostic();
    can_retry_ &= reason.retry != nullptr;
    if (reason.retry) {
      retry_.push_back(*reason.retry);
      std::ranges::copy(std::exchange(retry_.back().others, {}), std::back_inserter(retry_));
    }
    if (reason.file.empty()) reason.file = part.input.path;
    if (reason.file != part.input.path) reason = part.located(std::move(reason));
    if (first_)
      first_->hint += "\n  " + to_string(reason);
    else
      first_ = std::move(reason);
  }

  void throw_if_any() && {
    if (!first_) return;
    first_->retry = can_retry_ ? std::make_shared<const Input>(with_others(std::move(retry_))) : nullptr;
    if (!can_retry_)
      first_->hint +=
          fmt::format("{}Flags after --for INPUT apply to that input alone.", first_->hint.empty() ? "" : "\n  ");
    throw UsageError{std::move(*first_)};
  }

 private:
  std::optional<Diagnostic> first_;
  std::vector<Input> retry_;
  bool can_retry_ = true;
};

bool has_unexplained_files(const Dataset& dataset) {
  return std::ranges::count(dataset.problems, DiagnosticKind::unexplained, &Diagnostic::kind) > 0;
}

// The folders side by side that may each be a dataset. None if a file outside them may hold labels, or if they are
// splits.
std::vector<std::string> dataset_folders(const FileTable& files, const Input& input) {
  constexpr std::size_t most_folders = 100;  // More are scenes or patients.
  if (!input.images.empty() || !input.annotations.empty() || !input.masks.empty() || !input.pairs.empty()) return {};
  const std::vector<Pattern> globs = ignore_globs(input);
  std::vector<File> all = files.under("");
  std::erase_if(all, [&](File file) { return is_ignored(globs, file.name()); });
  const auto first = std::ranges::find_if(all, is_image_name, &File::name);
  if (first == all.end()) return {};
  const auto last = std::ranges::find_if(all.rbegin(), all.rend(), is_image_name, &File::name);
  const std::size_t top = shared_folders_size(first->name(), last->name());
  const auto top_folder = [&](File file) {
    const std::size_t end = file.name().find('/', top);
    return end == std::string::npos ? "" : std::string_view{file.name()}.substr(0, end);
  };

  std::vector<std::string> folders;
  for (const File file : all) {
    const std::string_view folder = top_folder(file);
    if ((!folders.empty() && folders.back() == folder) || !is_image_name(file.name())) continue;
    if (folder.empty() || folders.size() == most_folders || split_in_words(base_name(folder)) ||
        is_listed(to_lower(base_name(folder)), "images jpegimages"))
      return {};
    folders.emplace_back(folder);
  }
  const auto is_explained = [&](File file) {
    return std::ranges::count(folders, top_folder(file)) > 0 ||
           (is_harmless_by_name(file.name()) && !is_class_list(file.name()));
  };
  return std::ranges::all_of(all, is_explained) ? folders : std::vector<std::string>{};
}

bool has_held_out_images(const Dataset& dataset) {
  return std::ranges::any_of(dataset.samples, [](const Sample& sample) { return sample.split != Split::train; });
}

// Folders that read as one dataset stay one, unless that reading would lose what each says, or let images leak.
bool needs_joining(const Dataset& whole, const DatasetParts& parts, const OpenOptions& options) {
  const auto name = [](const CategoryRef& category) { return category->name; };
  const DatasetInfo& first = parts.front().dataset.info;
  for (const DatasetPart& part : parts)
    if (const DatasetInfo& info = part.dataset.info;
        info.format != first.format || info.kind != first.kind || info.legend->names() != first.legend->names() ||
        !std::ranges::equal(info.categories.all(), first.categories.all(), {}, name, name))
      return true;
  const bool has_names = first.kind == LabelKind::masks
                             ? first.legend->has_names()
                             : first.lists_categories || !find_format(first.format)->ids_are_indices;
  return has_names && has_held_out_images(whole) && (!whole.info.keeps_layout || !options.to.empty());
}

// Nothing unless each folder has label files of its own. Class folders are no evidence, as depth maps have them too.
std::optional<DatasetParts> open_folders_apart(const DatasetPart& outer, const std::shared_ptr<const FileTable>& files,
                                               const OpenOptions& options, bool reads_as_one) {
  DatasetParts parts;
  InputRefusals refusals;
  for (const std::string& folder : dataset_folders(*files, outer.input)) {
    DatasetPart part{.name = folder, .input = outer.input};
    part.input.path /= folder;
    add_globs_within(folder, part.input);
    try {
      const auto own = std::make_shared<FileTable>(std::make_unique<SubfolderSource>(files, folder));
      part.dataset = open_single_dataset(part.input, own, options);
    } catch (const UsageError& error) {
      if (reads_as_one || !error.diagnostic().retry) return std::nullopt;
      refusals.refuse(part, error);
      continue;
    } catch (const InputError&) {
      return std::nullopt;
    }
    const DatasetInfo& info = part.dataset.info;
    if (info.kind == LabelKind::none || info.format == folders_format.name ||
        (reads_as_one && has_unexplained_files(part.dataset)))
      return std::nullopt;
    refusals.accept(part.input);
    parts.push_back(std::move(part));
  }
  if (!parts.empty()) std::move(refusals).throw_if_any();
  for (DatasetPart& part : parts)
    if (!outer.name.empty()) part.name = outer.joined_name(part.name);
  return parts.size() > 1 ? std::optional{std::move(parts)} : std::nullopt;
}

// A folder that holds several archives and nothing else stands for those archives.
std::vector<Input> archives_as_inputs(const FileTable& files, const Input& input) {
  if (!archive_in_path(input.path).empty()) return {};
  const std::vector<Pattern> globs = ignore_globs(input);
  std::vector<Input> archives;
  for (const File file : files.under("")) {
    if (is_ignored(globs, file.name())) continue;
    if (is_archive_name(file.name()))
      archives.emplace_back(input).path /= file.name();
    else if (!is_harmless_by_name(file.name()))
      return {};
  }
  return archives;
}

// One part, or one for each dataset in the folder.
DatasetParts open_input(DatasetPart part, std::unique_ptr<const Source> source, const OpenOptions& options) {
  const auto files = std::make_shared<FileTable>(std::move(source));
  const bool is_folder = resolved(part.input.path) == resolved(files->source().root());
  std::exception_ptr refusal;
  try {
    part.dataset = open_single_dataset(part.input, files, options);
  } catch (const UsageError&) {
    refusal = std::current_exception();
  }
  const DatasetInfo& info = part.dataset.info;
  const bool reads_as_one = !refusal && !has_unexplained_files(part.dataset);
  const bool is_surely_one =
      reads_as_one && (info.kind == LabelKind::none || info.format == folders_format.name ||
                       (!info.lists_categories && !info.has_masks && !has_held_out_images(part.dataset)));
  if (is_folder && !is_surely_one)
    if (auto parts = open_folders_apart(part, files, options, reads_as_one);
        parts && (!reads_as_one || needs_joining(part.dataset, *parts, options)))
      return std::move(*parts);
  if (auto archives = refusal && is_folder ? archives_as_inputs(*files, part.input) : std::vector<Input>{};
      archives.size() > 1) {
    DatasetParts parts = open_parts(with_others(std::move(archives)), options);
    for (DatasetPart& one : parts)
      if (!part.name.empty()) one.name = part.joined_name(one.name);
    return parts;
  }
  if (refusal) std::rethrow_exception(refusal);
  DatasetParts parts;
  parts.push_back(std::move(part));
  return parts;
}

void refuse_nested_inputs(std::span<const Input> inputs) {
  std::multimap<std::filesystem::path, const Input*> sorted;
  for (const Input& input : inputs) sorted.emplace(resolved(absolute_path(input.path)), &input);
  for (auto outer = sorted.begin(), inner = std::next(outer); inner != sorted.end(); outer = inner++) {
    const bool is_same = inner->first == outer->first;
    if (std::error_code error; is_same || (is_within(inner->first, outer->first) && is_directory(inner->first, error)))
      throw UsageError{
          Diagnostic{.file = inner->second->path,
                     .message = fmt::format("this input {} the input {}", is_same ? "is the same as" : "lies inside",
                                            outer->second->path.native()),
                     .hint = "Give each dataset once."}};
  }
}

// A flag that is meant for one input would give its labels to the images of another, if their names are the same.
void refuse_shared_files(const DatasetParts& parts) {
  std::unordered_map<std::uint64_t, const DatasetPart*> readers;
  for (const DatasetPart& part : parts) {
    const auto add = [&](const std::filesystem::path& path) {
      if (const DatasetPart* other = readers.try_emplace(hash_of(path.native()), &part).first->second; other != &part)
        throw UsageError{Diagnostic{
            .file = path,
            .message =
                fmt::format("both {} and {} read this file", other->input.path.native(), part.input.path.native()),
            .hint = "Give each dataset once. Put a flag that is meant for one input after --for INPUT."}};
    };
    if (std::error_code error;
        is_regular_file(part.input.annotations, error) && !is_archive_name(part.input.annotations.native()))
      add(resolved(part.input.annotations));
    for (const Sample& sample : part.dataset.samples) {
      add(sample.image.path());
      for (const File pair : sample.pairs) add(pair.path());
      for (const LabelFile& label_file : sample.label_files)
        if (label_file.file) add(label_file.file.path());
    }
  }
}

bool holds_only_label_files(const Input& input) {
  const std::vector<Source::Entry> entries = source_of_input(input.path, {})->list("", true);
  const auto is_label = [](const std::string& name) {
    return is_listed(to_lower(extension_of(name)), ".json .xml .txt .csv") && !is_harmless_by_name(name);
  };
  return std::ranges::any_of(entries, is_label, &Source::Entry::name) &&
         std::ranges::none_of(entries, is_image_name, &Source::Entry::name);
}

bool is_named_for_masks(const DatasetPart& part) {
  return has_word(part.name, "mask masks gt groundtruth truth label labels annotations segmentation trimaps");
}

bool is_named_after_images_of(const DatasetPart& masks, const DatasetPart& images) {
  std::unordered_set<std::string_view> stems;
  for (const Sample& sample : images.dataset.samples) stems.insert(file_stem(sample.name));
  return std::ranges::all_of(masks.dataset.samples, [&](const Sample& mask) {
    return std::ranges::any_of(ids_in(file_stem(mask.name)), [&](std::string_view id) { return stems.contains(id); });
  });
}

// Labels and masks often come as a download of their own, as COCO's do. It is no dataset, but a flag of the others.
void refuse_labels_as_input(std::vector<Input> inputs, std::span<const Input> refused, const DatasetParts& parts) {
  const auto is_bare = [](const DatasetPart& part) {
    return part.dataset.info.kind == LabelKind::none && part.input.format != plain_format.name;
  };
  std::optional<Diagnostic> refusal;
  const auto give = [&](const std::filesystem::path& labels, const DatasetPart& owner, bool are_masks) {
    const auto input = std::ranges::find(inputs, owner.input.path, &Input::path);
    if (input == inputs.end()) return;
    (are_masks ? input->masks : input->annotations) = labels;
    std::erase_if(inputs, [&](const Input& one) { return one.path == labels; });
    if (!refusal)
      refusal = Diagnostic{.file = labels,
                           .message = fmt::format("this input seems to hold the {} of {}, and no images of its own",
                                                  are_masks ? "masks" : "labels", owner.input.path.native()),
                           .hint = are_masks ? "Give it with --masks. If these are ordinary images, give --labels none."
                                             : "Give it with --annotations."};
  };
  const bool has_labels =
      refused.size() == 1 && std::ranges::any_of(parts, is_bare) && holds_only_label_files(refused.front());
  for (const DatasetPart& owner : parts)
    if (has_labels && is_bare(owner) && !is_named_for_masks(owner)) give(refused.front().path, owner, false);
  for (const DatasetPart& masks : parts) {
    if (!is_bare(masks) || !is_named_for_masks(masks) || is_image_name(masks.name)) continue;
    const auto split_of = [](const DatasetPart& part) { return split_in_words(part.name); };
    for (const DatasetPart& owner : parts)
      if (is_bare(owner) && !is_named_for_masks(owner) &&
          (!split_of(masks) || !split_of(owner) || split_of(masks) == split_of(owner)) &&
          is_named_after_images_of(masks, owner))
        give(masks.input.path, owner, true);
  }
  if (!refusal) return;
  refusal->retry = std::make_shared<const Input>(with_others(std::move(inputs)));
  throw UsageError{std::move(*refusal)};
}

}  // namespace

std::vector<std::string> name_inputs(std::span<const std::filesystem::path> paths) {
  std::map<std::filesystem::path, int> uses;
  for (const std::filesystem::path& typed : paths) ++uses[dataset_path(absolute_path(typed))];
  std::vector<std::string> names;
  std::vector<std::filesystem::path> above;
  for (const std::filesystem::path& typed : paths) {
    std::filesystem::path path = absolute_path(typed);
    if (uses[dataset_path(path)] == 1) path = dataset_path(path);
    names.push_back(path.filename());
    above.push_back(path.parent_path());
  }
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    std::map<std::string, int> counts;
    for (const std::string& name : names) ++counts[name];
    for (std::size_t index = 0; index < names.size(); ++index) {
      if (counts[names[index]] == 1 || !above[index].has_filename()) continue;
      names[index] = fmt::format("{}_{}", above[index].filename().native(), names[index]);
      above[index] = above[index].parent_path();
      has_grown = true;
    }
  }
  return names;
}

std::vector<DatasetPart> open_parts(const Input& input, const OpenOptions& options) {
  if (input.others.empty()) return open_input({.input = input}, source_of_input(input.path, options.output), options);

  std::vector inputs{input};
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const std::vector<Input> others = std::exchange(inputs[index].others, {});
    inputs.insert(inputs.begin() + static_cast<std::ptrdiff_t>(index) + 1, others.begin(), others.end());
  }
  refuse_nested_inputs(inputs);
  std::vector<std::filesystem::path> paths;
  std::ranges::transform(inputs, std::back_inserter(paths), &Input::path);
  const std::vector<std::string> names = name_inputs(paths);
  DatasetParts parts;
  InputRefusals refusals;
  std::vector<Input> refused;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    DatasetPart part{.name = names[index], .input = inputs[index]};
    add_globs_within(part.name, part.input);
    auto source = source_of_input(part.input.path, options.output);
    try {
      std::ranges::move(open_input({.name = part.name, .input = part.input}, std::move(source), options),
                        std::back_inserter(parts));
      refusals.accept(inputs[index]);
    } catch (const UsageError& error) {
      refusals.refuse(part, error);
      refused.push_back(inputs[index]);
    } catch (const InputError& error) {
      throw InputError{part.located(error.diagnostic())};
    }
  }
  refuse_labels_as_input(inputs, refused, parts);
  std::move(refusals).throw_if_any();
  refuse_shared_files(parts);
  return parts;
}

}  // namespace augmill
