#include "pipeline/plan_masks.hpp"

#include <fmt/core.h>

#include <memory>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/masks/legend.hpp"
#include "dataset/masks/mask_objects.hpp"
#include "util/hash.hpp"

namespace augmill {
namespace {

void use_class_names(SampleReader& reader) {
  if (const auto& doubt = reader.masks.legend->doubt) throw UsageError{*doubt};
  reader.masks.checks_values = true;
}

// The dataset gets the new legend, and the masks the new values after any that they got before.
void renumber_masks(SampleReader& reader, Renumbered renumbered) {
  MaskDecoding& masks = reader.masks;
  if (masks.new_values.empty())
    masks.new_values = std::move(renumbered.values);
  else if (!renumbered.values.empty())
    for (auto& [old, value] : masks.new_values) value = renumbered.values.at(value);
  masks.fill = renumbered.legend.fill;
  reader.dataset.info.legend = std::make_shared<const MaskLegend>(std::move(renumbered.legend));
}

// Objects from masks without a legend are named by their values, and a scan has found them all.
MaskLegend name_by_values(MaskLegend legend, const CategorySet& found) {
  legend.file = "the other masks";
  legend.is_complete = true;
  legend.classes[0].name = "background";
  for (const auto& [key, category] : found) {
    const auto id = static_cast<int>(category->id.value_or(0));
    const Color color{static_cast<std::uint8_t>(id >> 16), static_cast<std::uint8_t>(id >> 8),
                      static_cast<std::uint8_t>(id)};
    const MaskValue as_color = value_of_color(color);
    legend.classes[legend.class_of(as_color).name == category->name ? as_color : id] = {.name = category->name,
                                                                                        .id = id};
  }
  return legend;
}

}  // namespace

void prepare_masks(SampleReader& reader, const PipelineNeeds& needs, const LabelTarget& target) {
  DatasetInfo& info = reader.dataset.info;
  const Recipe& recipe = reader.recipe;
  const bool has_only_masks = info.kind == LabelKind::masks;
  // Another layout has a new file for the legend.
  const bool rewrites_legend = target.renumbers && target.writes_files;
  if (info.has_masks &&
      (rewrites_legend || recipe.classes || (has_only_masks && (target.converts || !needs.class_names.empty()))))
    if (const auto& doubt = info.legend->doubt) throw UsageError{*doubt};
  // A run that only moves masks does not ask what their values mean.
  reader.masks.checks_values = target.converts || recipe.classes || needs.reads_labels();

  reader.makes_objects_of_masks = target.needs_objects && has_only_masks;
  if (reader.makes_objects_of_masks && !info.legend->has_names() && !info.legend->numbers_objects) {
    if (!recipe.labels.instance_masks) require_clear_mask_values(reader.dataset);
    MaskLegend legend = *info.legend;
    legend.numbers_objects = recipe.labels.instance_masks;
    info.legend = reader.masks.legend = std::make_shared<const MaskLegend>(std::move(legend));
  }
  if (reader.makes_objects_of_masks)
    expect_mask_objects(info);
  else if (recipe.classes && info.has_masks && !info.legend->has_names())
    throw UsageError{Diagnostic{.message = "the recipe has classes, but the values of the masks have no class names",
                                .hint = R"(List them in masks/classes.txt, with lines such as "1: road".)"}};
  else if (recipe.classes && has_only_masks && info.categories.empty())
    info.categories = categories_of(*info.legend, true);
}

void map_mask_classes(SampleReader& reader, const CategorySet& found) {
  DatasetInfo& info = reader.dataset.info;
  if (!reader.recipe.classes || !info.has_masks) return;
  if (info.legend->numbers_objects && !info.legend->has_names()) return;  // The values are no classes.
  if (!info.legend->has_names())
    reader.masks.legend = std::make_shared<const MaskLegend>(name_by_values(*info.legend, found));
  const ClassRules& rules = *reader.recipe.classes;
  renumber_masks(reader, with_new_names(*reader.masks.legend, ClassRenamer{rules}));
  // The background stays among the names of a data.yaml, whatever the rules keep.
  if (info.kind == LabelKind::masks && !(reader.masks.new_values.empty() && rules.keep.empty() && rules.drop.empty()))
    info.categories = categories_of(*info.legend, true);
}

void use_class_ids(SampleReader& reader) {
  if (reader.dataset.info.kind == LabelKind::masks) renumber_masks(reader, with_class_ids(*reader.dataset.info.legend));
}

void finish_masks(SampleReader& reader) {
  const MaskDecoding& masks = reader.masks;
  const auto add = [&](auto one, auto other) { reader.hash = hash_of(fmt::format("{} {}", one, other), reader.hash); };
  if (reader.mirror_pairs && !reader.mirror_pairs->mask_values.empty()) {
    use_class_names(reader);
    for (const auto& [value, other] : reader.mirror_pairs->mask_values) add(value, other);
  }
  if (!reader.dataset.info.has_masks) return;
  add(masks.fill, static_cast<int>(masks.legend->palette));
  add(masks.legend->is_soft, masks.legend->numbers_objects);
  for (const MaskValue level : masks.legend->levels) add("level", level);
  for (const auto& [old, value] : masks.new_values) add(old, value);
  if (masks.checks_values)
    for (const auto& [value, one] : masks.legend->classes)
      add(value, fmt::format("{} {}", one.name, static_cast<int>(one.role)));
}

}  // namespace augmill
