#include "pipeline/output_format.hpp"

#include <fmt/core.h>

#include <any>
#include <memory>
#include <vector>

#include "augmill/error.hpp"
#include "dataset/imagefolder/record_tables.hpp"
#include "dataset/join/part.hpp"

namespace augmill {
namespace {

// A key or column that augmill only copies, and that a conversion to this format does not write. Empty if there is
// none.
std::string find_unwritten_key(const DatasetInfo& info, const DatasetFormat& format) {
  if (format.has_records) return {};
  if (const auto* set = std::any_cast<std::shared_ptr<const RecordSet>>(&info.native))
    return (*set)->carried.empty() ? "" : (*set)->carried.front().key;
  const CsvSource* table = &format == &csv_format ? nullptr : table_of_images(info);
  for (const std::size_t column : table != nullptr ? carried_csv_columns(*table) : std::vector<std::size_t>{})
    if (column != table->columns.caption) return std::string{table->name_of(column)};
  return {};
}

}  // namespace

const DatasetFormat* choose_standard_layout(const Recipe& recipe, const Input& input, Dataset& dataset,
                                            const std::string& to) {
  const DatasetInfo& info = dataset.info;
  const DatasetFormat* own = find_format(info.format);
  // A record names no file outside its own folder, and the mirrored places of masks and pairs may lie there.
  const bool moves_companions = own->has_records && (info.has_masks || !info.pairs.empty());
  if (to.empty()) return recipe.split || !info.keeps_layout || moves_companions ? own : nullptr;
  const DatasetFormat* format = find_format(to);
  if (format == nullptr) throw UsageError{fmt::format("--to: there is no format called {}", to)};
  // Records can hold images alone, but not several rows of a CSV file.
  const bool fits_records = own->has_records || !info.has_index || table_of_images(info) != nullptr;
  if (info.kind == LabelKind::none && !dataset.parts.empty() && !format->has_records)
    throw UsageError{Diagnostic{
        .message = fmt::format("--to {}: none of the inputs has labels, and the name of an input is not a class", to),
        .hint = fmt::format("If each input is a class, put its images in a folder such as all/{}/, and give all as "
                            "INPUT. To join only the images, leave out --to.",
                            dataset.parts.front()->name)}};
  if (info.kind == LabelKind::none && !(format->has_records && fits_records))
    throw UsageError{Diagnostic{.message = fmt::format("--to {}: no labels were read from {}", to, input.path.native()),
                                .hint = "Name their format with --labels."}};
  if (info.class_doubt) throw UsageError{*info.class_doubt};
  const bool holds_captions = format == own || format == &captions_format || format->has_records;
  if (info.has_captions && info.kind != LabelKind::captions && (!holds_captions || format == &captions_format))
    dataset.warnings.push_back(fmt::format("--to {} cannot hold the {}, so OUTPUT lacks them", to,
                                           holds_captions ? "labels other than the captions" : "captions"));
  if (info.kind == LabelKind::captions && !holds_captions)
    throw UsageError{fmt::format("--to {}: the format cannot hold the captions of {}", to, input.path.native())};
  if (format->needs_objects && !format->holds_classes && info.kind == LabelKind::classes)
    throw UsageError{fmt::format("--to {}: the format holds objects, but the labels of {} are classes of whole images",
                                 to, input.path.native())};
  std::string key = find_unwritten_key(info, *format);
  for (const auto& part : dataset.parts)
    if (key.empty()) key = find_unwritten_key(part->dataset.info, *format);
  if (!key.empty())
    dataset.notices.push_back(
        fmt::format(R"(--to {} cannot hold fields such as "{}"; --to imagefolder keeps them)", to, key));
  if (info.has_masks && format->has_mask_legend && !format->needs_objects && !info.legend->has_names())
    dataset.warnings.emplace_back(
        "the masks keep their values, and INPUT has no names for them, so no classes.txt is written");
  return format;
}

LabelTarget file_target(const DatasetInfo& info, const DatasetFormat* standard, bool converts) {
  const DatasetFormat* own = find_format(info.format);
  const DatasetFormat& format = standard != nullptr ? *standard : *own;
  return {.renumbers = standard != nullptr,
          .first_id = format.keeps_ids && &format == own ? std::nullopt : std::optional{format.first_id},
          .needs_objects = converts && format.needs_objects,
          .numbers_records = standard != nullptr && format.merge != nullptr && !format.has_records,
          .converts = converts,
          .drops_void_classes = format.needs_objects && format.open != own->open && &format != &labelme_format,
          .needs_contents = format.has_records};
}

}  // namespace augmill
