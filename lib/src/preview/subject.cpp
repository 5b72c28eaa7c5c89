#include "preview/subject.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <opencv2/imgproc.hpp>

#include "augmill/error.hpp"
#include "device/pictures.hpp"
#include "preview/overlay.hpp"
#include "util/overloaded.hpp"

namespace augmill::preview {
namespace {

std::string size_words(Size size) { return fmt::format("{}x{}", size.width, size.height); }

// An id that the recipe did not give is the operator's name and a number.
std::string_view title_of(const DrawnStep& step) { return step.id.find('#') == std::string::npos ? step.id : step.op; }

std::vector<std::string> notes_on(const DrawnStep& step, Size before, Size after) {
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
  const Source source = read_header(file, {.mode = ReadMode::rgb}, std::numeric_limits<std::int64_t>::max());
  const cv::Mat picture = decode_pictures({&source, 1}, {}).front();
  cv::Mat3b tile;
  // Small pictures keep their pixels sharp.
  cv::resize(picture, tile, {size.width, size.height}, 0, 0,
             size.width >= 2 * picture.cols ? cv::INTER_NEAREST : cv::INTER_AREA);
  return tile;
}

}  // namespace

Subject::Subject(const Source& source, const labels::PictureLabels* labels, Renderer& renderer, bool exact,
                 int tile_size)
    : source_(source), labels_(labels), renderer_(renderer), exact_(exact), tile_size_(tile_size) {}

TileRow Subject::outputs(std::span<const Drawing> drawings, const WriteOptions& output) {
  std::vector<Plan> plans(drawings.size());
  std::ranges::transform(drawings, plans.begin(), &Drawing::plan);
  return render(plans, drawings, output.format == OutputFormat::npy ? WriteOptions{OutputFormat::png} : output);
}

cv::Mat3b Subject::glimpse(const Drawing& drawing) {
  Plan plan = drawing.plan;
  if (const Size size = output_shape(plan).size; std::max(size.width, size.height) > tile_size_)
    plan.stages.emplace_back(Resample{to_box(whole(size)), tile_size_for(size)});
  return render({&plan, 1}, {&drawing, 1}, {OutputFormat::png}).front().picture;
}

cv::Mat3b Subject::steps_sheet(std::string_view name, const Drawing& drawing) {
  constexpr std::size_t most_columns = 6;
  constexpr int room_for_notes = 200;
  const std::size_t tiles = drawing.steps.size() + 1, row_count = (tiles + most_columns - 1) / most_columns;
  Drawing so_far{.plan = {.input = drawing.plan.input}};
  std::vector<TileRow> rows{{{glimpse(so_far), "original", {std::string{name}, size_words(so_far.plan.input.size)}}}};
  for (const DrawnStep& step : drawing.steps) {
    const Size before = output_shape(so_far.plan).size;
    so_far.steps.push_back(step);
    so_far.plan.stages.assign(drawing.plan.stages.begin(),
                              drawing.plan.stages.begin() + static_cast<std::ptrdiff_t>(step.stages_end));
    if (rows.back().size() * row_count >= tiles) rows.emplace_back();
    rows.back().push_back({glimpse(so_far), fmt::format("{}. {}", so_far.steps.size(), title_of(step)),
                           notes_on(step, before, output_shape(so_far.plan).size)});
  }
  return lay_out(rows, room_for_notes);
}

TileRow Subject::render(std::span<const Plan> plans, std::span<const Drawing> drawings, const WriteOptions& output) {
  TileRow tiles(plans.size());
  renderer_.render({.source = source_, .plans = plans, .output = output, .exact = exact_},
                   [&](const Rendered& rendered) {
                     if (!rendered.error.empty()) throw InputError{rendered.error};
                     const Drawing& drawing = drawings[rendered.plan];
                     const Size size = output_shape(drawing.plan).size;
                     cv::Mat3b& picture = tiles[rendered.plan].picture = fitted(rendered.bytes, tile_size_for(size));
                     if (labels_ == nullptr) return;
                     labels::Overlay overlay;
                     labels_->show(drawing, overlay);
                     draw_overlay(overlay, size, picture);
                     warnings_.insert(overlay.warnings.begin(), overlay.warnings.end());
                   });
  return tiles;
}

Size Subject::tile_size_for(Size size) const {
  const double scale = 1.0 * tile_size_ / std::max(size.width, size.height);
  return {std::max(1, cvRound(size.width * scale)), std::max(1, cvRound(size.height * scale))};
}

}  // namespace augmill::preview
