#include "augmill/preview.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "augmill/error.hpp"
#include "dataset/open.hpp"
#include "pipeline/output_layout.hpp"
#include "preview/steps_sheet.hpp"
#include "util/machine.hpp"
#include "util/parallel.hpp"

namespace augmill::preview {
namespace {

void check_options(const PreviewOptions& options) {
  if (options.copies < 1 || options.copies > max_preview_copies)
    throw UsageError{fmt::format("--copies must be from 1 to {} for a preview", max_preview_copies)};
  if (options.rows < 1 || options.tile_size < 1 || options.steps_of_copy.value_or(0) < 0)
    throw UsageError{"a preview needs at least one row and a tile size of at least one pixel, and copies count from 0"};
}

// Those asked for by name, or else some from all along the list.
std::vector<OutputId> pick_outputs(const DatasetPlan& plan, const PreviewOptions& options) {
  std::vector<OutputId> augmented, picked;
  for (const OutputRange& range : plan.outputs())
    if (plan.augments(plan.samples()[range.first.sample])) augmented.push_back(range.first);
  if (augmented.empty()) throw UsageError{"the input has no images to augment"};

  const auto name_of = [&](const OutputId& id) { return std::string_view{plan.samples()[id.sample].name}; };
  for (const std::string& name : options.images) {
    const auto found = std::ranges::find(augmented, name, name_of);
    if (found == augmented.end())
      throw UsageError{
          Diagnostic{.message = fmt::format("--picture {} is not among the images to augment", name),
                     .hint = fmt::format("Give its path relative to INPUT, such as {}.", name_of(augmented.front()))}};
    picked.push_back(*found);
  }
  const std::size_t rows = picked.empty() ? std::min<std::size_t>(options.rows, augmented.size()) : 0;
  for (std::size_t row = 0; row < rows; ++row) picked.push_back(augmented[row * augmented.size() / rows]);
  if (options.steps_of_copy) picked.resize(1);
  return picked;
}

struct SheetRow {
  TileRow tiles;
  std::set<std::string> warnings;
  std::optional<Failure> failure;
};

SheetRow make_row(const OutputLayout& layout, OutputId id, const PreviewOptions& options, int worker) try {
  const DatasetPlan& plan = layout.plan();
  const Recipe& recipe = plan.recipe();
  const Sample& sample = plan.samples()[id.sample];
  const auto loaded = plan.load(id);
  const InputImage& input = loaded->image();
  OutputMaker maker{recipe, {.device = options.device, .worker = worker}};
  TileRenderer renderer{maker, input, options.tile_size,
                        [&](const PlannedOutput& output) { return layout.annotate(output, loaded->annotations()); }};
  for (const PairedImage& pair : loaded->pairs()) renderer.add_pair(pair);
  const auto planned = [&](int copy) {
    id.copy = copy;
    return plan.plan(id, loaded);
  };

  TileRow tiles;
  if (options.steps_of_copy) {
    tiles = step_tiles(renderer, planned(*options.steps_of_copy));
  } else {
    std::vector<PlannedOutput> copies(options.copies);
    for (int copy = 0; PlannedOutput & output : copies) output = planned(copy++);
    // The original comes first, as it has all the classes that need colours.
    Tile original =
        renderer.thumbnail(planned(unaugmented), "original",
                           {id.tile ? fmt::format("{} at {}, {}", sample.name, id.tile->x, id.tile->y) : sample.name});
    tiles = renderer.outputs(copies, write_options_for(recipe, sample.output, input.header()));
    for (int copy = 0; Tile & tile : tiles) tile.title = fmt::format("copy {}", copy++);
    tiles.insert(tiles.begin(), std::move(original));
  }
  return {std::move(tiles), renderer.warnings()};
} catch (const InputError& error) {
  return {.failure = Failure{layout.plan().samples()[id.sample].name, error.what()}};
}

}  // namespace

}  // namespace augmill::preview

namespace augmill {

PreviewSheet make_preview(const Recipe& recipe, const Input& input, const PreviewOptions& options) {
  using namespace preview;
  check_options(options);
  options_for_sheet(options.file);
  const int jobs = usable_cpus(group_limits());
  const OutputLayout layout{recipe,
                            input,
                            open_dataset(input, open_options(recipe, {}, options.to)),
                            options.to,
                            {.jobs = jobs, .max_pixels = options.max_pixels}};
  const DatasetPlan& plan = layout.plan();
  refuse_input_as_sheet(options.file, input, plan.dataset());

  PreviewSheet sheet;
  for (const auto& warnings : {plan.dataset().warnings, options.device.warnings()})
    sheet.warnings.insert(warnings.begin(), warnings.end());

  const std::vector<OutputId> picked = pick_outputs(plan, options);
  std::vector<SheetRow> made(picked.size());
  for_each_index(picked.size(), jobs,
                 [&](std::size_t row, int worker) { made[row] = make_row(layout, picked[row], options, worker); });

  for (const std::string& warning : plan.warn_of_partners()) sheet.warnings.insert(warning);
  std::vector<TileRow> rows;
  for (SheetRow& row : made) {
    sheet.warnings.merge(row.warnings);
    if (row.failure)
      sheet.failures.push_back(*row.failure);
    else
      rows.push_back(std::move(row.tiles));
  }
  if (!rows.empty())
    sheet.bytes = encode_sheet({page_title(input), std::move(rows), options.steps_of_copy.has_value()}, options.file);
  return sheet;
}

}  // namespace augmill
