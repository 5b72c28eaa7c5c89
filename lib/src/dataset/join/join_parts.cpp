// Makes one dataset of several: checks that their labels go together, and lists their samples.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/formats.hpp"
#include "dataset/join/part.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/names.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

std::string_view words_for_labels(LabelKind kind) {
  switch (kind) {
    case LabelKind::classes: return "classes of whole images";
    case LabelKind::objects: return "objects";
    case LabelKind::masks: return "masks";
    case LabelKind::captions: return "captions";
    case LabelKind::none: break;
  }
  return "no labels";
}

// Masks and objects go together, as each can be made of the other.
LabelKind join_kinds(std::span<const DatasetPart> parts) {
  const auto kind_of = [](const DatasetPart& part) { return part.dataset.info.kind; };
  const auto has = [&](LabelKind kind) { return std::ranges::count(parts, kind, kind_of) > 0; };
  const auto is_labelled = [&](const DatasetPart& part) { return kind_of(part) != LabelKind::none; };
  const auto first = has(LabelKind::objects) ? std::ranges::find(parts, LabelKind::objects, kind_of)
                                             : std::ranges::find_if(parts, is_labelled);
  const LabelKind kind = first == parts.end() ? LabelKind::none : kind_of(*first);
  for (const DatasetPart& part : parts) {
    if (!is_labelled(part) && part.dataset.info.format == csv_format.name)
      throw UsageError{Diagnostic{.file = part.name,
                                  .message = "this input's table has no classes or boxes, so it cannot be joined",
                                  .hint = "Name its column of classes with --label-column, or give --labels none."}};
    const bool is_background = part.input.format == plain_format.name;
    if (kind_of(part) == kind || (kind == LabelKind::objects && (kind_of(part) == LabelKind::masks || is_background)))
      continue;
    throw UsageError{
        Diagnostic{.message = fmt::format("the inputs cannot be joined: {} has {}, but {} has {}", first->name,
                                          words_for_labels(kind), part.name, words_for_labels(kind_of(part))),
                   .hint = kind == LabelKind::objects && !is_labelled(part)
                               ? fmt::format("If the images of {} show no objects, add --for {} --labels none.",
                                             part.name, shell_word(part.input.path.native()))
                               : "Run on each input by itself. To join only the images, give --labels none."}};
  }
  return kind;
}

void require_same_images(const DatasetPart& first, const DatasetPart& part) {
  const DatasetInfo &one = first.dataset.info, &other = part.dataset.info;
  const auto same_pair = [](const ImagePair& a, const ImagePair& b) {
    return a.name == b.name && a.nearest == b.nearest;
  };
  if (!std::ranges::equal(one.pairs, other.pairs, same_pair))
    throw UsageError{
        Diagnostic{.message = fmt::format("{} and {} do not have the same paired images", first.name, part.name),
                   .hint = "Give each input the same pairs with --for INPUT --pair NAME=PLACE."}};
  const auto channels = [](const DatasetInfo& info) { return info.channels > 0 ? info.channels : 3; };
  if (channels(one) != channels(other))
    throw UsageError{Diagnostic{.message = fmt::format("the images of {} have {} channels, but those of {} have {}",
                                                       first.name, channels(one), part.name, channels(other)),
                                .hint = "Run on each input by itself."}};
}

void require_class_names(const DatasetPart& part, const OpenOptions& options, Dataset& joined) {
  if (!lacks_class_names(part)) return;
  // A class that only the labels show fails its images, if it is not renamed.
  const auto is_renamed = [&](const CategoryRef& one) { return options.rename.contains(part.rename_key(one->name)); };
  const auto first = options.rename.lower_bound(part.rename_key(""));
  if (first != options.rename.end() && first->first.starts_with(part.rename_key("")) &&
      std::ranges::all_of(part.dataset.info.categories.all(), is_renamed))
    return;
  Diagnostic problem{
      .kind = DiagnosticKind::unnamed_class,
      .file = part.name,
      .message = "this input's classes have only numbers, and inputs are joined by class name",
      .hint = fmt::format(R"(Add a list of class names to it, such as classes.txt, or name each class in )"
                          R"(classes.rename, as in {{"{}": "cat"}}.)",
                          part.rename_key("0"))};
  if (find_format(part.dataset.info.format)->has_records)
    problem.hint += " If the inputs are shards of one dataset, give their folder instead.";
  if (!options.lists_problems) throw UsageError{std::move(problem)};
  joined.problems.push_back(std::move(problem));
}

// An input that has no splits of its own is in the split that its name says, as val/ is beside train/.
std::vector<Split> splits_by_name(std::span<const DatasetPart> parts) {
  std::vector<Sample> named;
  for (const DatasetPart& part : parts)
    if (splits_in(part.dataset.samples) == std::vector{Split::train} && !is_image_name(part.name))
      named.push_back({.name = part.name + "/image", .part = static_cast<std::uint32_t>(&part - parts.data())});
  std::ranges::sort(named, {}, &Sample::name);
  assign_splits(named);
  std::vector splits(parts.size(), Split::train);
  for (const Sample& one : named) splits[one.part] = one.split;
  if (std::ranges::count(splits, Split::train) == 0) std::ranges::fill(splits, Split::train);
  return splits;
}

// OUTPUT has one folder for the masks of classes, whatever each input calls its own.
void use_one_mask_layer(std::span<Sample> samples) {
  std::set<std::string_view> layers;
  const auto has_class_mask = [](const Sample& one) {
    return !one.label_files.empty() && one.label_files.front().is_class_mask();
  };
  for (const Sample& sample : samples)
    if (has_class_mask(sample)) layers.insert(sample.label_files.front().layer);
  for (Sample& sample : samples)
    if (layers.size() > 1 && has_class_mask(sample)) sample.label_files.front().layer = "masks";
}

void add_part_samples(const DatasetPart& part, std::uint32_t number, Split named_split, const OpenOptions& options,
                      Dataset& joined) {
  const std::vector<Sample>& samples = part.dataset.samples;
  const bool is_one_image = samples.size() == 1 && is_image_name(part.name);
  for (std::uint32_t index = 0; index < samples.size(); ++index) {
    Sample& sample = joined.samples.emplace_back(samples[index]);
    sample.name = sample.output = is_one_image ? part.name : part.joined_name(sample.name);
    sample.layout_length = is_one_image ? 0 : sample.layout_length + part.name.size() + 1;
    sample.record = Sample::no_record;
    sample.part = number;
    sample.index_in_part = index;
    if (named_split != Split::train) sample.split = named_split;
    std::erase_if(sample.label_files, [&](const LabelFile& file) { return file.is_mask() && !part.masks; });
    for (LabelFile& file : sample.label_files)
      if (file.is_mask() && part.masks) file.joined = &*part.masks;
    if (const auto found = part.dataset.weights.find(samples[index].image_key()); found != part.dataset.weights.end())
      for (const auto& [name, weight] : found->second)
        joined.weights[sample.image_key()][part.renamed(name, options)] += weight;
  }
  if (named_split != Split::train)
    joined.notices.push_back(
        fmt::format("{}: all its images are in {}, as its name says", part.name, name_of(named_split)));
}

void add_part_findings(const DatasetPart& part, Dataset& joined) {
  const Dataset& own = part.dataset;
  joined.used.insert(joined.used.end(), own.used.begin(), own.used.end());
  for (const auto& [path, text] : own.carried) joined.carried[part.joined_name(path)] = text;
  for (const auto& [reason, count] : own.left_out) joined.left_out[reason] += count;
  for (const Diagnostic& problem : own.problems) joined.problems.push_back(part.located(problem));
  for (const std::string& text : own.warnings) joined.warnings.push_back(fmt::format("{}: {}", part.name, text));
  if (is_image_name(part.name)) return;  // A shell may give thousands of single images.
  for (const std::string& text : own.notices) joined.notices.push_back(fmt::format("{}: {}", part.name, text));
}

}  // namespace

std::string DatasetPart::joined_name(std::string_view file) const { return fmt::format("{}/{}", name, file); }

std::string DatasetPart::rename_key(std::string_view category) const { return fmt::format("{}:{}", name, category); }

std::string DatasetPart::renamed(const std::string& category, const OpenOptions& options) const {
  const auto found = options.rename.find(rename_key(category));
  return found != options.rename.end() ? found->second : category;
}

Diagnostic DatasetPart::located(Diagnostic diagnostic) const {
  for (std::string* file : {&diagnostic.file, &diagnostic.other})
    if (!file->empty() && !file->starts_with('/') && *file != input.path) *file = joined_name(*file);
  diagnostic.retry = nullptr;
  return diagnostic;
}

Dataset join_parts(std::vector<DatasetPart> opened, const OpenOptions& options) {
  // The samples point into the parts, which therefore stay where they are.
  const auto owner = std::make_shared<std::vector<DatasetPart>>(std::move(opened));
  const std::span<DatasetPart> parts = *owner;
  const DatasetInfo& first = parts.front().dataset.info;
  Dataset joined{.files = parts.front().dataset.files};
  DatasetInfo& info = joined.info;
  info = {.kind = join_kinds(parts),
          .lists_categories = true,
          .keeps_layout = false,
          .is_layered = true,
          .channels = first.channels,
          .pairs = first.pairs};
  join_masks(parts, options, joined);

  const std::vector<Split> splits = splits_by_name(parts);
  for (std::uint32_t number = 0; number < parts.size(); ++number) {
    const DatasetPart& part = parts[number];
    const DatasetInfo& own = part.dataset.info;
    require_same_images(parts.front(), part);
    require_class_names(part, options, joined);
    add_part_findings(part, joined);
    add_part_samples(part, number, splits[number], options, joined);
    joined.parts.emplace_back(owner, &part);
    info.lists_categories &= own.lists_categories && own.kind != LabelKind::masks;
    info.has_captions |= own.has_captions;
    info.is_layered &= own.is_layered;
    if (own.class_doubt && !info.class_doubt) info.class_doubt = part.located(*own.class_doubt);
  }
  std::ranges::stable_sort(joined.samples, {}, &Sample::name);
  use_one_mask_layer(joined.samples);
  // Without labels or splits, nothing is gained by moving images out of their inputs' folders.
  info.keeps_layout = info.kind == LabelKind::none && info.pairs.empty() && splits_in(joined.samples).size() == 1;
  add_joined_reader(joined, options, join_formats(parts, options, joined));
  return joined;
}

}  // namespace augmill
