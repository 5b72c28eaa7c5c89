#include "preview/tile_renderer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <opencv2/imgproc.hpp>

#include "augmill/error.hpp"
#include "device/whole_images.hpp"
#include "preview/overlay.hpp"
#include "util/overloaded.hpp"

namespace augmill::preview {
namespace {

std::string size_words(Size size) { return fmt::format("{}x{}", size.width, size.height); }

// An id that the recipe did not give is the operator's name and a number.
std::string_view title_of(const SampledStep& step) {
  return step.id.find('#') == std::string::npos ? step.id : step.op;
}

std::vector<std::string> notes_on(const SampledStep& step, Size before, Size after) {
  std::vector<std::string> notes;
  if (after != before) notes.push_back(size_words(after));
  for (const auto& [name, value] : step.values) {
    constexpr std::size_t per_line = 4;
    std::visit(Overloaded{[&, key = name](std::int64_t number) { notes.push_back(fmt::format("{} {}", key, number)); },
                          [&, key = name](double number) { notes.push_back(fmt::format("{} {:.4g}", key, number)); },
                          [&, key = name](const std::vector<double>& numbers) {
                            notes.emplace_back(key);
                            for (std::size_t at = 0; at < std::min(numbers.size(), 4 * per_line); ++at) {
                              if (at % per_line == 0 && numbers.size() >= per_line) notes.emplace_back(" ");
                              notes.back() += fmt::format(" {:.4g}", numbers[at]);
                            }
                            if (numbers.size() > 4 * per_line) notes.back() += " ...";
                          }},
               value);
  }
  return notes;
}

cv::Mat3b fitted(ByteView file, Size size) {
  const EncodedImage source = read_header(file, {.mode = ReadMode::rgb}, std::numeric_limits<std::int64_t>::max());
  const cv::Mat image = decode_images({&source, 1}, {}).front();
  cv::Mat3b tile;
  // Small images keep their pixels sharp.
  cv::resize(image, tile, {size.width, size.height}, 0, 0,
             size.width >= 2 * image.cols ? cv::INTER_NEAREST : cv::INTER_AREA);
  return tile;
}

}  // namespace

TileRenderer::TileRenderer(const EncodedImage& source, const labels::ImageLabels* labels, Renderer& renderer,
                           bool exact, int tile_size)
    : source_(source), labels_(labels), renderer_(renderer), exact_(exact), tile_size_(tile_size) {}

TileRow TileRenderer::outputs(std::span<const SampledPlan> sampled_plans, const WriteOptions& output) {
  std::vector<Plan> plans(sampled_plans.size());
  std::ranges::transform(sampled_plans, plans.begin(), &SampledPlan::plan);
  return render(plans, sampled_plans, output.format == OutputFormat::npy ? WriteOptions{OutputFormat::png} : output);
}

cv::Mat3b TileRenderer::thumbnail(const SampledPlan& sampled) {
  Plan plan = sampled.plan;
  if (const Size size = output_shape(plan).size; std::max(size.width, size.height) > tile_size_)
    plan.stages.emplace_back(Resample{to_box(whole(size)), tile_size_for(size)});
  return render({&plan, 1}, {&sampled, 1}, {OutputFormat::png}).front().image;
}

cv::Mat3b TileRenderer::steps_sheet(std::string_view name, const SampledPlan& sampled) {
  constexpr std::size_t most_columns = 6;
  constexpr int room_for_notes = 200;
  const std::size_t tiles = sampled.steps.size() + 1, row_count = (tiles + most_columns - 1) / most_columns;
  SampledPlan so_far{.plan = {.input = sampled.plan.input}};
  std::vector<TileRow> rows{{{thumbnail(so_far), "original", {std::string{name}, size_words(so_far.plan.input.size)}}}};
  for (const SampledStep& step : sampled.steps) {
    const Size before = output_shape(so_far.plan).size;
    so_far.steps.push_back(step);
    so_far.plan.stages.assign(sampled.plan.stages.begin(),
                              sampled.plan.stages.begin() + static_cast<std::ptrdiff_t>(step.stages_end));
    if (rows.back().size() * row_count >= tiles) rows.emplace_back();
    rows.back().push_back({thumbnail(so_far), fmt::format("{}. {}", so_far.steps.size(), title_of(step)),
                           notes_on(step, before, output_shape(so_far.plan).size)});
  }
  return lay_out(rows, room_for_notes);
}

TileRow TileRenderer::render(std::span<const Plan> plans, std::span<const SampledPlan> sampled_plans,
                             const WriteOptions& output) {
  TileRow tiles(plans.size());
  renderer_.render({.source = source_, .plans = plans, .encode = output, .exact = exact_},
                   [&](const RenderResult& rendered) {
                     if (!rendered.error.empty()) throw InputError{rendered.error};
                     const SampledPlan& sampled = sampled_plans[rendered.plan];
                     const Size size = output_shape(sampled.plan).size;
                     cv::Mat3b& image = tiles[rendered.plan].image = fitted(rendered.bytes, tile_size_for(size));
                     if (labels_ == nullptr) return;
                     labels::Overlay overlay;
                     labels_->show(sampled, overlay);
                     draw_overlay(overlay, size, image);
                     warnings_.insert(overlay.warnings.begin(), overlay.warnings.end());
                   });
  return tiles;
}

Size TileRenderer::tile_size_for(Size size) const {
  const double scale = 1.0 * tile_size_ / std::max(size.width, size.height);
  return {std::max(1, cvRound(size.width * scale)), std::max(1, cvRound(size.height * scale))};
}

}  // namespace augmill::preview
