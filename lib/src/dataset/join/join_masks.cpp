// The masks of joined datasets get one legend, and new values by the names of their classes.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <ranges>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/formats.hpp"
#include "dataset/join/part.hpp"
#include "dataset/names.hpp"
#include "util/hash.hpp"

namespace augmill {
namespace {

using MaskedParts = std::span<DatasetPart* const>;

const MaskLegend& legend_of_part(const DatasetPart* part) { return *part->dataset.info.legend; }

void read_masks_as(DatasetPart& part, MaskDecoding decoding) {
  std::uint64_t hash =
      hash_of(fmt::format("{} {}", static_cast<int>(decoding.legend->palette), decoding.legend->is_soft));
  for (const MaskValue level : decoding.legend->levels) hash = hash_of(std::to_string(level), hash);
  for (const auto& [old, value] : decoding.new_values) hash = hash_of(fmt::format("{} {}", old, value), hash);
  part.masks = JoinedMasks{std::move(decoding), part.input.labels_in_stored_frame, hash};
}

// The background is 0, and the classes follow in the order of their first appearance.
MaskLegend join_legends(MaskedParts parts, const OpenOptions& options) {
  const auto name_of_value = [&](const DatasetPart* part, MaskValue value) {
    return part->renamed(legend_of_part(part).class_of(value).name, options);
  };
  std::optional<std::string> background;
  std::vector<std::string> names;
  for (const DatasetPart* part : parts) {
    std::multimap<int, std::string> by_id;
    for (const auto& [value, one] : legend_of_part(part).classes) {
      if (one.role == PixelRole::object) by_id.emplace(one.id, name_of_value(part, value));
      if (one.role == PixelRole::background && background.value_or("").empty()) background = one.name;
    }
    std::ranges::copy(std::views::values(by_id), std::back_inserter(names));
  }
  // Without a background, one class and void would read back as black and white.
  const bool has_background = background || std::ranges::count(names, names.front()) == std::ssize(names);
  std::map<std::string, int> ids;
  if (has_background) ids[background.value_or("").empty() ? "background" : *background] = 0;
  for (const std::string& name : names) ids.try_emplace(name, std::ssize(ids));

  const int void_id = ids.size() > void_value ? 0xffff : void_value;
  MaskLegend joined{.classes = {}, .is_complete = true, .file = "the inputs' lists of classes"};
  joined.classes[void_id] = {void_id > 0xff ? "__ignore__" : "", PixelRole::ignored, void_id};
  for (const auto& [name, id] : ids)
    joined.classes[id] = {name, has_background && id == 0 ? PixelRole::background : PixelRole::object, id};
  for (DatasetPart* part : parts) {
    MaskDecoding decoding{.legend = part->dataset.info.legend, .checks_values = true};
    for (const auto& [value, one] : decoding.legend->classes)
      decoding.new_values[value] = one.role == PixelRole::object    ? ids.at(name_of_value(part, value))
                                   : one.role == PixelRole::ignored ? void_id
                                                                    : 0;
    if (decoding.legend->class_of(decoding.fill).role != PixelRole::background) joined.fill = void_id;
    read_masks_as(*part, std::move(decoding));
  }
  return joined;
}

// Pascal VOC has no list of its classes, and its masks number them alike in every year. A few images decide.
bool is_pascal_voc(const DatasetPart* part) try {
  constexpr std::string_view names =
      "aeroplane bicycle bird boat bottle bus car cat chair cow diningtable dog horse motorbike person pottedplant "
      "sheep sofa train tvmonitor";
  constexpr int enough = 64;
  constexpr Size any_image{1 << 20, 1 << 20};
  const Dataset& dataset = part->dataset;
  if (dataset.info.format != voc_format.name || dataset.info.legend->has_names()) return false;
  int seen = 0;
  for (auto sample = dataset.samples.begin(); sample != dataset.samples.end() && seen < enough; ++sample) {
    if (sample->label_files.empty() || sample->label_files.front().layer != "SegmentationClass") continue;
    for (const Object& object : dataset.reader->read(*sample, {.stored = any_image}).objects) {
      if (!object.parent && !is_listed(object.category->name, names)) return false;
      ++seen;
    }
  }
  return seen > 0;
} catch (const InputError&) {
  return false;
}

// Gives the parts' masks to the joined dataset, and returns nothing; or returns a part whose values nothing explains.
const DatasetPart* carry_joined_masks(MaskedParts parts, const OpenOptions& options, DatasetInfo& info) {
  const auto all_legends = [&](const auto& holds) { return std::ranges::all_of(parts, holds, legend_of_part); };
  const auto is_black_and_white = [](const MaskLegend& legend) { return legend.is_complete && !legend.has_names(); };
  const auto renames = [&](const DatasetPart* part) { return options.rename.contains(part->rename_key("255")); };
  const auto lacks_names = [&](const DatasetPart* part) {
    const auto next = options.rename.lower_bound(part->rename_key(""));
    return !legend_of_part(part).has_names() &&
           (next == options.rename.end() || !next->first.starts_with(part->rename_key("")));
  };
  if (parts.size() == 1 || all_legends(&MaskLegend::numbers_objects) || std::ranges::all_of(parts, is_pascal_voc) ||
      (all_legends(is_black_and_white) && std::ranges::none_of(parts, renames))) {
    info.legend = parts.front()->dataset.info.legend;
    for (DatasetPart* part : parts) read_masks_as(*part, {.legend = part->dataset.info.legend});
  } else if (const auto unlisted = std::ranges::find_if_not(parts, &MaskLegend::is_complete, legend_of_part);
             unlisted != parts.end()) {
    return *unlisted;
  } else if (const auto unnamed = std::ranges::find_if(parts, lacks_names);
             unnamed != parts.end() && !all_legends(is_black_and_white)) {
    return *unnamed;  // Its white may be a class that another input names.
  } else {
    info.legend = std::make_shared<const MaskLegend>(join_legends(parts, options));
  }
  info.has_masks = std::ranges::any_of(parts, [](const DatasetPart* part) { return part->dataset.info.has_masks; });
  return nullptr;
}

Diagnostic unlisted_values_of(const DatasetPart& part) {
  if (const auto& doubt = part.dataset.info.legend->doubt) return part.located(*doubt);
  return {.message =
              fmt::format("nothing names the values in the masks of {}, and masks are joined by class name", part.name),
          .hint = R"(List them in its masks/classes.txt, with lines such as "1: road".)"};
}

Diagnostic loss_of_masks(const DatasetPart& part, Diagnostic obstacle) {
  obstacle.hint += fmt::format("\n  To join only the objects of {}, leave its masks out with --ignore.", part.name);
  return obstacle;
}

bool has_mask_files(const DatasetPart& part) {
  return part.dataset.info.has_masks || part.dataset.info.kind == LabelKind::masks;
}

}  // namespace

void join_masks(std::span<DatasetPart> parts, const OpenOptions& options, Dataset& joined) {
  std::vector<DatasetPart*> masked;
  for (DatasetPart& part : parts)
    if (has_mask_files(part)) masked.push_back(&part);
  if (masked.empty()) return;

  // Only VOC has masks for some of its images.
  const bool is_for_masks = options.to == masks_format.name;
  const auto is_voc = [](const DatasetPart& part) { return part.dataset.info.format == voc_format.name; };
  const DatasetFormat* target = find_format(options.to);
  const bool writes_objects = target != nullptr && target->needs_objects;
  const auto is_voc_with_objects = [&](const DatasetPart* part) {
    return is_voc(*part) && part->dataset.info.kind == LabelKind::objects;
  };
  const bool may_lack_masks = !is_for_masks && (std::ranges::all_of(parts, is_voc) ||
                                                (writes_objects && std::ranges::all_of(masked, is_voc_with_objects)));
  std::optional<Diagnostic> obstacle;
  if (const auto lacking = std::ranges::find_if_not(parts, has_mask_files); lacking != parts.end() && !may_lack_masks)
    obstacle = {.message = fmt::format("{} has masks, but {} has none", masked.front()->name, lacking->name),
                .hint = fmt::format(
                    "First run `augmill convert --to masks` on {} alone, or choose a format of objects with --to.",
                    lacking->name)};
  else if (const DatasetPart* unlisted = carry_joined_masks(masked, options, joined.info))
    obstacle = unlisted_values_of(*unlisted);
  for (DatasetPart* part : masked)
    part->gives_mask_objects =
        part->dataset.info.kind == LabelKind::masks && (obstacle || joined.info.kind == LabelKind::objects);
  if (!obstacle) return;

  // The joined dataset has only objects.
  const bool takes_objects = writes_objects || options.lists_problems;
  if (joined.info.kind == LabelKind::masks && !takes_objects) throw UsageError{*obstacle};
  joined.info.kind = LabelKind::objects;
  joined.info.format_doubt = obstacle;
  for (const DatasetPart* part : masked) {
    const DatasetInfo& info = part->dataset.info;
    if (part->gives_mask_objects && info.legend->doubt && !options.lists_problems)
      throw UsageError{part->located(*info.legend->doubt)};
    if (part->gives_mask_objects) continue;
    if (target != nullptr && !options.lists_problems) throw UsageError{loss_of_masks(*part, *obstacle)};
    joined.warnings.push_back(
        fmt::format("only the objects of {} are joined, and not its masks: {}", part->name, obstacle->message));
  }
}

}  // namespace augmill
