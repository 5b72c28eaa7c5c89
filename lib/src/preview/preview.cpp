#include "augmill/preview.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "augmill/error.hpp"
#include "dataset/open.hpp"
#include "device/whole_images.hpp"
#include "pipeline/sample_labels.hpp"
#include "preview/steps_sheet.hpp"
#include "util/machine.hpp"
#include "util/parallel.hpp"

namespace augmill::preview {
namespace {

// Enough to span many class folders, and found in a few hundredths of a second.
constexpr std::size_t enough_to_pick_from = 20'000;

void check_options(const PreviewOptions& options) {
  if (options.copies < 1 || options.copies > max_preview_copies)
    throw UsageError{fmt::format("--copies: a sheet has room for {}", max_preview_copies)};
  if (options.rows < 1 || options.tile_size < 1 || options.steps_of_copy.value_or(0) < 0)
    throw UsageError{"a sheet needs at least one row and one pixel, and copies count from 0"};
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
          fmt::format("--picture {}: is not among the images to augment\n  name it from INPUT on, as in {}", name,
                      name_of(augmented.front()))};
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

SheetRow make_row(const DatasetPlan& plan, OutputId id, const PreviewOptions& options, int worker) try {
  const Recipe& recipe = plan.recipe();
  const Sample& sample = plan.samples()[id.sample];
  const InputImage input{sample.name, sample.file, recipe.input, options.max_pixels};
  const SampleLabels labels{plan, sample, input.header()};
  OutputMaker maker{recipe, {.device = options.device, .worker = worker}};
  TileRenderer renderer{maker, input, options.tile_size,
                        [&](const PlannedOutput& output) { return plan.annotate(output, labels.annotations()); }};
  const auto pairs = read_pairs(plan, sample, input.header(), options.max_pixels);
  for (const PairedImage& pair : pairs) renderer.add_pair(pair);
  const auto planned = [&](int copy) {
    id.copy = copy;
    return plan.plan(id, input.header().oriented(), &labels);
  };

  TileRow tiles;
  if (options.steps_of_copy) {
    tiles.push_back({steps_sheet(renderer, planned(*options.steps_of_copy))});
  } else {
    std::vector<PlannedOutput> copies(options.copies);
    for (int copy = 0; PlannedOutput & output : copies) output = planned(copy++);
    tiles = renderer.outputs(copies, write_options_for(recipe, sample.output, input.header()));
    tiles.insert(tiles.begin(),
                 {renderer.thumbnail(planned(unaugmented)),
                  "",
                  {id.tile ? fmt::format("{} at {}, {}", sample.name, id.tile->x, id.tile->y) : sample.name}});
  }
  return {std::move(tiles), renderer.warnings()};
} catch (const InputError& error) {
  return {.failure = Failure{plan.samples()[id.sample].name, error.what()}};
}

cv::Mat3b contact_sheet(std::vector<TileRow> rows) {
  for (int copy = -1; Tile & tile : rows.front()) {
    tile.title = copy < 0 ? "original" : fmt::format("copy {}", copy);
    ++copy;
  }
  constexpr int room_for_title = 72;
  return lay_out(rows, room_for_title);
}

}  // namespace

}  // namespace augmill::preview

namespace augmill {

PreviewSheet make_preview(const Recipe& recipe, const Input& input, const PreviewOptions& options) {
  using namespace preview;
  check_options(options);
  const WriteOptions format = options_for_sheet(options.file);
  const int jobs = usable_cpus(group_limits());
  const DatasetPlan plan{
      recipe,
      input,
      open_dataset(input, recipe,
                   {.enough = options.images.empty() && !recipe.split && !needs_of(recipe.pipeline.get()).mixes()
                                  ? enough_to_pick_from
                                  : all_images}),
      {.to = options.to, .jobs = jobs, .max_pixels = options.max_pixels}};
  refuse_input_as_sheet(options.file, input, plan.dataset());

  PreviewSheet sheet;
  for (const auto& warnings : {plan.dataset().warnings, options.device.warnings()})
    sheet.warnings.insert(warnings.begin(), warnings.end());

  const std::vector<OutputId> picked = pick_outputs(plan, options);
  std::vector<SheetRow> made(picked.size());
  for_each_index(picked.size(), jobs,
                 [&](std::size_t row, int worker) { made[row] = make_row(plan, picked[row], options, worker); });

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
    sheet.bytes = encode_image(options.steps_of_copy ? rows.front().front().image : contact_sheet(rows), format, {});
  return sheet;
}

}  // namespace augmill
