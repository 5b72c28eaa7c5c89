#include "preview/preview.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <system_error>

#include "augmill/error.hpp"
#include "batch/open_dataset.hpp"
#include "batch/output_paths.hpp"
#include "device/whole_images.hpp"
#include "labels/labelled_dataset.hpp"
#include "preview/tile_renderer.hpp"
#include "util/files.hpp"
#include "util/machine.hpp"
#include "util/paths.hpp"

namespace augmill::preview {
namespace {

namespace fs = std::filesystem;

// Enough to span many class folders, and found in a few hundredths of a second.
constexpr std::size_t enough_to_pick_from = 20'000;

WriteOptions options_for_sheet(const fs::path& file) {
  const auto format = format_by_name(file.native());
  if (!format) throw UsageError{fmt::format("{}: a sheet's name must end in .jpg, .png or .webp", file.native())};
  return {.format = *format, .quality = 90, .subsampling = Subsampling::s444};
}

void refuse_input_as_sheet(const fs::path& file, const Input& input, const Dataset& dataset) {
  std::error_code error;
  if (!fs::exists(file, error)) return;
  const auto holds_it = [&](const fs::path& folder) {
    return !folder.empty() && is_within(resolved(file), resolved(folder));
  };
  const auto is_it = [&](const Sample& item) {
    return item.name.ends_with(file.filename().native()) && fs::equivalent(item.file, file, error);
  };
  if (holds_it(input.path) || holds_it(input.masks) || std::ranges::any_of(dataset.items(), is_it))
    throw UsageError{
        fmt::format("{}: is among the inputs, and is never replaced\n  write the sheet outside INPUT", file.native())};
}

// Those asked for by name, or else some from all along the list.
std::vector<std::size_t> pick_items(std::span<const Sample> items, const Options& options) {
  std::vector<std::size_t> augmented, picked;
  for (std::size_t item = 0; item < items.size(); ++item)
    if (items[item].augment) augmented.push_back(item);
  if (augmented.empty()) throw UsageError{"the input has no images to augment"};

  for (const std::string& name : options.images) {
    const auto found =
        std::ranges::find(augmented, name, [&](std::size_t item) { return std::string_view{items[item].name}; });
    if (found == augmented.end())
      throw UsageError{
          fmt::format("--picture {}: is not among the images to augment\n  name it from INPUT on, as in {}", name,
                      items[augmented.front()].name)};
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

class RowMaker {
 public:
  RowMaker(const Recipe& recipe, const Dataset& dataset, const Options& options)
      : recipe_(recipe), dataset_(dataset), options_(options) {}

  [[nodiscard]] std::vector<SheetRow> make(std::span<const std::size_t> items) const {
    std::vector<SheetRow> strips(items.size());
    std::atomic<std::size_t> next = 0;
    const auto work = [&](int worker) {
      const auto renderer = make_renderer(options_.device, worker);
      for (std::size_t row = next++; row < items.size(); row = next++) {
        try {
          strips[row] = make_one(items[row], *renderer);
        } catch (const InputError& error) {
          strips[row].failure = {dataset_.items()[items[row]].name, error.what()};
        }
      }
    };
    std::vector<std::future<void>> workers(std::min<std::size_t>(usable_cpus(group_limits()), items.size()));
    for (int number = 0; auto& worker : workers) worker = std::async(work, number++);
    for (auto& worker : workers) worker.get();
    return strips;
  }

 private:
  [[nodiscard]] SheetRow make_one(std::size_t index, Renderer& renderer) const {
    const Sample& item = dataset_.items()[index];
    Bytes file;
    read_file(item.file, file);
    const EncodedImage source = read_header(file, recipe_.input, options_.max_pixels);
    const auto* labelled = dynamic_cast<const labels::LabelledDataset*>(&dataset_);
    const auto labels = labelled != nullptr ? labelled->image_labels(index, source) : nullptr;
    TileRenderer subject{source, labels.get(), renderer, recipe_.exact, options_.tile_size};
    const auto drawn = [&](int copy) {
      return sample_plan(recipe_, item.name, copy, source.oriented(), options_.max_pixels);
    };

    TileRow tiles;
    if (options_.steps_of_copy) {
      tiles.push_back({subject.steps_sheet(item.name, drawn(*options_.steps_of_copy))});
    } else {
      std::vector<SampledPlan> sampled_plans(options_.copies);
      for (int copy = 0; SampledPlan & sampled : sampled_plans) sampled = drawn(copy++);
      tiles = subject.outputs(sampled_plans, write_options_for(recipe_, item.output, source));
      tiles.insert(tiles.begin(), {subject.thumbnail({.plan = {.input = source.oriented()}}), "", {item.name}});
    }
    return {std::move(tiles), subject.warnings()};
  }

  const Recipe& recipe_;
  const Dataset& dataset_;
  const Options& options_;
};

cv::Mat3b contact_sheet(std::vector<TileRow> rows) {
  for (int copy = -1; Tile & tile : rows.front()) {
    tile.title = copy < 0 ? "original" : fmt::format("copy {}", copy);
    ++copy;
  }
  constexpr int room_for_title = 72;
  return lay_out(rows, room_for_title);
}

}  // namespace

Sheet make_sheet(const Recipe& recipe, const Input& input, const Options& options) {
  const WriteOptions format = options_for_sheet(options.file);
  const auto dataset = open_dataset(input, recipe, {}, {}, options.images.empty() ? enough_to_pick_from : all_images);
  refuse_input_as_sheet(options.file, input, *dataset);

  Sheet sheet;
  // Those of a labelled dataset are about the whole of it, and take a search of their own.
  if (dynamic_cast<const labels::LabelledDataset*>(dataset.get()) == nullptr)
    for (const std::string& warning : dataset->warnings()) sheet.warnings.insert(warning);
  for (const std::string& warning : options.device.warnings()) sheet.warnings.insert(warning);

  std::vector<TileRow> rows;
  for (SheetRow& strip : RowMaker{recipe, *dataset, options}.make(pick_items(dataset->items(), options))) {
    sheet.warnings.merge(strip.warnings);
    if (strip.failure)
      sheet.failures.push_back(*strip.failure);
    else
      rows.push_back(std::move(strip.tiles));
  }
  if (rows.empty()) return sheet;
  sheet.file = encode_image(options.steps_of_copy ? rows.front().front().image : contact_sheet(rows), format, {});
  return sheet;
}

Bytes make_steps_sheet(const EncodedImage& source, std::string_view name, const SampledPlan& sampled, bool exact,
                       const Options& options) {
  const WriteOptions format = options_for_sheet(options.file);
  const auto renderer = make_renderer(options.device, 0);
  return encode_image(TileRenderer{source, nullptr, *renderer, exact, options.tile_size}.steps_sheet(name, sampled),
                      format, {});
}

}  // namespace augmill::preview
